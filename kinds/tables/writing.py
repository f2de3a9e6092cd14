"""Writes CSV that a spreadsheet opens without running any of it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

# A table with this column is one of our exports, so the reader takes the guards off again.
CANARY = "canary"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    writer = csv.writer(_Echo())
    return (writer.writerow(map(_guarded, row)) for row in rows)


def with_canary(rows: Iterable[Sequence[object]], canary: str) -> Iterator[Sequence[object]]:
    """On every row, so that any excerpt of the file can be traced."""
    return ((*row, canary if number else CANARY) for number, row in enumerate(rows))


def unguarded(cell: object) -> object:
    guarded = isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell)
    return str(cell)[1:] if guarded else cell


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
