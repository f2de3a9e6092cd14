"""Writing to the terminal. Much of the text is other people's, so none of it may act."""

import io
import re
import sys
import unicodedata
from collections.abc import Sequence

# Control characters but tab and line feed, and the marks that reverse the text after them.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _ACTIVE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return inert(re.sub(r"[\t\n\u2028\u2029]", " ", text))


def say(*lines: str) -> None:
    """A command's result, on standard output."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    print(*map(one_line, lines), sep="\n", flush=True)


def note(*lines: str) -> None:
    """Anything that is not the result, on standard error."""
    print(*map(one_line, lines), sep="\n", file=sys.stderr)


def write_data(text: str) -> None:
    """A file's content on standard output: UTF-8 whatever the locale, with its own line ends."""
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def ask(question: str, *, secret: bool = False) -> str:
    """The answer, which is empty if there is nobody to give one."""
    if secret and sys.stdin.isatty():
        from getpass import getpass

        return getpass(f"{question} ").strip()
    print(one_line(question), end=" ", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer):
        print(file=sys.stderr)
    return answer.strip()


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns that cut and wrap nothing, so that an id can be copied and a line found by grep."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (mark for mark in text if unicodedata.category(mark) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(mark) in "WF" else 1 for mark in spacing)
