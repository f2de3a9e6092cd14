"""Turns values as Django keeps them in SQLite into lines of COPY's text format, and back."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

_NULL = r"\N"
_ESCAPE = re.compile(r"\\(.)")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace("\n", r"\n").replace("\r", r"\r").replace("\t", r"\t")


def _unescaped(cell: str) -> str:
    if "\\" not in cell:
        return cell
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), cell)


_INTEGERS = (
    *("AutoField", "BigAutoField", "IntegerField", "BigIntegerField", "SmallIntegerField"),
    *("PositiveIntegerField", "PositiveBigIntegerField", "PositiveSmallIntegerField"),
)
_TEXTS = ("CharField", "TextField", "SlugField", "JSONField", "FileField", "DateField")

# For each kind of field, how it is written and how it is read.
CODECS: dict[str, tuple[Callable[[Any], str], Callable[[str], object]]] = {
    **dict.fromkeys(_INTEGERS, (str, int)),
    **dict.fromkeys(_TEXTS, (_escaped, _unescaped)),
    "BinaryField": (lambda data: rf"\\x{data.hex()}", lambda cell: bytes.fromhex(cell[3:])),
    "BooleanField": (lambda flag: "t" if flag else "f", lambda cell: cell == "t"),
    # SQLite compares times as text, so each must be spelled just as Django would.
    "DateTimeField": (
        lambda text: f"{text}+00",
        lambda cell: str(datetime.fromisoformat(cell).replace(tzinfo=None)),
    ),
    # It keeps a decimal as a float, of which Django reads 15 digits.
    "DecimalField": (lambda number: f"{number:.15g}", str),
    "FloatField": (repr, float),
    "UUIDField": (str, lambda cell: cell.replace("-", "")),
}


def writer(types: Iterable[str]) -> Callable[[Sequence[object]], bytes]:
    writes = [CODECS[name][0] for name in types]

    def line(row: Sequence[object]) -> bytes:
        pairs = zip(writes, row, strict=True)
        cells = [_NULL if value is None else write(value) for write, value in pairs]
        return ("\t".join(cells) + "\n").encode()

    return line


def reader(types: Iterable[str]) -> Callable[[bytes], list[Any]]:
    reads = [CODECS[name][1] for name in types]

    def row(line: bytes) -> list[Any]:
        pairs = zip(reads, line[:-1].decode().split("\t"), strict=True)
        return [None if cell == _NULL else read(cell) for read, cell in pairs]

    return row
