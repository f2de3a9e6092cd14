"""Reads JSON and JSON Lines a record at a time. Parsed whole, JSON takes 25 times its size."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from kinds.tables.lines import ENDLESS_ROW, MAX_LINE_CHARACTERS, Lines
from kinds.tables.rows import Table, Unreadable

_MARK = re.compile(r"[^ \t\r\n]")


def parse_json(text: str, first_line: int = 1) -> object:
    with _explained(first_line):
        return json.loads(text, object_pairs_hook=_without_repeats)


def json_records(text: IO[str], table: Table) -> Iterable[tuple[int, object]]:
    start = text.read(MAX_LINE_CHARACTERS + 1)
    text.seek(0)
    first = re.split("[\r\n]", start.lstrip(), maxsplit=1)[0].strip()
    whole_line = len(first) <= MAX_LINE_CHARACTERS
    if whole_line and first[:1] + first[-1:] == "{}" and _listed(parse_json(first)) is None:
        lines = table.counted(Lines(text).each_a_row())
        return ((at, parse_json(line.strip(), at)) for at, line in lines if line.strip())
    if len(start) > MAX_LINE_CHARACTERS:
        return table.counted(_LongList(text))
    if (records := _listed(parse_json(start))) is None:
        raise Unreadable("Expected a JSON list with an object for each row.")
    return table.counted(records)


class _LongList:
    """The items of a list, read through a window that always has room for the longest."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._window, self._at = text, "", 0
        self._line, self._column = 1, 0  # Where the window starts.

    def __iter__(self) -> Iterator[object]:
        decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
        if self._peek() != "[":
            raise Unreadable("A JSON file over 1 MB must be a bare list of rows, or JSON Lines.")
        mark = ","
        while mark == ",":
            self._at += 1
            self._peek()
            with _explained(self._line, self._column):
                item, end = decoder.raw_decode(self._window, self._at)
            if end - self._at > MAX_LINE_CHARACTERS:
                raise Unreadable(ENDLESS_ROW)
            self._at = end
            yield item
            mark = self._peek()
        self._at += mark == "]"
        if mark != "]" or self._peek():
            with _explained(self._line, self._column):
                raise json.JSONDecodeError("Expecting ',' or the end", self._window, self._at)

    def _peek(self) -> str:
        """Moves on to the next mark that is not a space."""
        while True:
            found = _MARK.search(self._window, self._at)
            self._at = found.start() if found else len(self._window)
            if len(self._window) - self._at > MAX_LINE_CHARACTERS or not self._slide():
                return self._window[self._at : self._at + 1]

    def _slide(self) -> bool:
        if more := self._text.read(MAX_LINE_CHARACTERS):
            _, newline, last = (done := self._window[: self._at]).rpartition("\n")
            self._line += done.count("\n")
            self._column = len(last) + (0 if newline else self._column)
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)


@contextmanager
def _explained(first_line: int, columns_before: int = 0) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        column = error.colno + (columns_before if error.lineno == 1 else 0)
        raise Unreadable(
            f"The JSON is broken at column {column}: {error.msg}. "
            "Look for a comment, a code fence or a comma too many.",
            first_line + error.lineno - 1,
        ) from None
    except (RecursionError, ValueError):
        raise Unreadable("The JSON is nested too deeply or holds an endless number.") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"A JSON object gives the key {key[:60]!a} more than once.")
    return record


def _listed(document: object) -> list[object] | None:
    """The rows of a bare list, or of an object that wraps one, as the API's body does."""
    if isinstance(document, dict):
        lists = [
            v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)
        ]
        return lists[0] if len(lists) == 1 else None
    return document if isinstance(document, list) else None
