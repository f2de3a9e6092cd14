"""Turns grids and JSON records into rows of clean text, whatever format they came from."""

import difflib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from kinds.problems import MAX_PROBLEMS, Problem, Problems, TooLarge, quoted
from kinds.tables.numbers import number_in
from kinds.tables.writing import CANARY, unguarded
from kinds.text import keyword, tidy, unstorable

T = TypeVar("T")

HEADER_WITHIN = 30
# As in a spreadsheet. Blank ones count.
MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MAX_CELL_CHARACTERS = 100_000
LARGEST_FIGURE = 1e15  # So that no kind's sums and squares overflow.
_TOO_MANY_CELLS = (
    "The row has more cells than the header. "
    "Put double quotes around any text that holds the separator."
)
_TRUTH = {"yes": True, "y": True, "true": True, "t": True, "1": True, "1.0": True}
_TRUTH |= {"no": False, "n": False, "false": False, "f": False, "0": False, "0.0": False}


class Unreadable(Exception):
    """The rest of the table cannot be read."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


class BrokenFormula:
    """A spreadsheet's cell that has an error, or no result at all, in place of a value."""


_NOT_TEXT: dict[type, str] = {
    dict: "Expected text.",
    list: "Expected text.",
    BrokenFormula: "The cell is a formula with no result. To start text with =, type ' first.",
}


def truth_of(text: str) -> bool | None:
    return _TRUTH.get(keyword(text))


def _endless(text: str) -> str | None:
    too_long = len(text) > MAX_CELL_CHARACTERS
    return f"The cell has {len(text):,} characters, which is far too many." if too_long else None


@dataclass(slots=True)
class Row:
    table: "Table"
    number: int | None
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def refuse(self, column: str | None, message: str) -> None:
        table = self.table
        table.problems.add(message, file=table.file, row=self.number, field=column)

    def choice(self, column: str, choices: Sequence[str]) -> str:
        value = keyword(self[column])
        if value not in choices:
            self.refuse(column, f"{quoted(self[column])} is not one of: {', '.join(choices)}.")
        return value

    def figure(self, column: str, largest: float = LARGEST_FIGURE) -> float:
        try:
            number = number_in(self[column])
        except ValueError as fault:
            self.refuse(column, str(fault))
            return math.nan
        if abs(number) > largest:
            self.refuse(column, f"{quoted(self[column])} is further from 0 than {largest:g}.")
            return math.nan
        return number

    def count(self, column: str, least: int, most: int) -> int:
        digits = self[column].removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 19 and least <= int(digits) <= most):
            self.refuse(
                column, f"{quoted(self[column])} is not a whole number from {least:,} to {most:,}."
            )
            return least
        return int(digits)

    def flag(self, column: str) -> bool:
        value = truth_of(self[column])
        if value is None:
            self.refuse(column, f"{quoted(self[column])} is neither yes nor no.")
        return bool(value)


@dataclass
class Table:
    """The columns that one file must have, and where its problems go. The first names the row."""

    file: str | None
    columns: Sequence[str]
    problems: Problems
    # False once reading gave up, so that nobody reports what is missing from a half-read table.
    whole: bool = True
    optional: Sequence[str] = ()  # Columns that read as empty if the file has none of that name.
    only: bool = False  # Whether any other column is refused.

    def give_up(self, message: str, row: int | None = None) -> None:
        self.whole = False
        self.problems.add(message, file=self.file, row=row)

    def counted(self, rows: Iterable[T]) -> Iterator[tuple[int, T]]:
        for number, row in enumerate(rows, start=1):
            if number > MAX_ROWS:
                message = f"The table has over {MAX_ROWS:,} rows, blank ones included."
                raise TooLarge(Problem(file=self.file, row=number, message=message))
            yield number, row

    def named_in(self, cells: Iterable[object]) -> int:
        return len({keyword(str(cell)) for cell in set(cells)} & set(self.columns))

    def from_grid(self, grid: Iterable[Sequence[object]]) -> Iterator[Row]:
        numbered = self.counted(grid)
        header = self.find_header(numbered)
        places = {name: header.index(name) if name in header else math.inf for name in self._all}
        width = max(place for place, name in enumerate(header) if name) + 1
        narrowest, guarded = math.inf, CANARY in header
        overlong: list[tuple[Row, int]] = []
        for number, cells in numbered:
            # A table copied from a chat ends in the fence of its code block.
            if all(cell in (None, "", "```") for cell in cells):
                continue
            values = {
                name: cells[int(at)] if at < len(cells) else "" for name, at in places.items()
            }
            if guarded:
                values = {name: unguarded(value) for name, value in values.items()}
            row = self._row(number, values)
            reportable = MAX_PROBLEMS * (2 if len(cells) > narrowest else 1)
            if any(cell is not None and str(cell).strip() for cell in cells[width:]):
                self._refuse_named(row, None, _TOO_MANY_CELLS)
            elif len(cells) > len(header) and cells[width - 1] and len(overlong) < reportable:
                name = {self.columns[0]: row[self.columns[0]][:100]}
                overlong.append((Row(self, number, name), len(cells)))
            if any(row.cells.values()):
                narrowest = min(narrowest, len(cells))
                yield row
        # A separator at the end of every row is a habit. On some rows, it is text that slid over.
        for row, length in overlong:
            if length > narrowest:
                self._refuse_named(row, None, _TOO_MANY_CELLS)

    def from_records(self, records: Iterable[tuple[int | None, object]]) -> Iterator[Row]:
        for number, record in records:
            if not isinstance(record, dict):
                message = f"Expected an object with the keys {', '.join(self.columns)}."
                self.problems.add(message, file=self.file, row=number)
                continue
            names = [keyword(name) for name in record]
            if fault := self._other_column(names):
                self.give_up(fault, number)
                return
            values = dict(zip(names, record.values(), strict=True))
            row = self._row(number, {column: values.get(column) for column in self._all})
            for column in self._all:
                # A misspelt key must not pass for an empty value.
                if (times := names.count(column)) > 1 or not (times or column in self.optional):
                    fault = "is given twice" if times else 'is missing. Give "" for an empty value'
                    self._refuse_named(row, column, f'The key "{column}" {fault}.')
            yield row

    @property
    def _all(self) -> tuple[str, ...]:
        return *self.columns, *self.optional

    def find_header(self, numbered: Iterator[tuple[int, Sequence[object]]]) -> list[str]:
        closest: tuple[int, list[str]] = (1, list(self.columns))
        for number, cells in islice(numbered, HEADER_WITHIN):
            names = ["" if cell is None else keyword(str(cell)) for cell in cells]
            missing = [column for column in self.columns if column not in names]
            if not missing:
                self._refuse_misspelt(names, number)
                if fault := self._other_column(names):
                    raise Unreadable(fault, number)
                if twice := [column for column in self._all if names.count(column) > 1]:
                    raise Unreadable(f"The header names {twice[0]} more than once.", number)
                return names
            if len(missing) < len(closest[1]):
                closest = (number, missing)
        raise Unreadable(
            f"The header must name the columns {', '.join(self.columns)}. "
            f"Missing: {', '.join(closest[1])}.",
            closest[0],
        )

    def _other_column(self, names: Sequence[str]) -> str | None:
        if self.only and (others := [name for name in names if name and name not in self._all]):
            taken = ", ".join(self._all)
            return f"Remove the column {quoted(others[0])}. Only these are taken: {taken}."
        return None

    def _refuse_misspelt(self, header: list[str], row: int) -> None:
        """A column that may be absent must not go missing by a slip of the pen."""
        others = [name[:100] for name in header if name not in self._all]
        for column in (one for one in self.optional if one not in header):
            if close := difflib.get_close_matches(column, others, n=1, cutoff=0.8):
                raise Unreadable(f"The header has {quoted(close[0])}. Did you mean {column}?", row)

    def _row(self, number: int | None, values: dict[str, object]) -> Row:
        row = Row(self, number, {})
        for column, value in values.items():
            if isinstance(value, float) and value.is_integer():
                value = int(value)
            text = "" if value is None or type(value) in _NOT_TEXT else str(value)
            fault = _NOT_TEXT.get(type(value)) or _endless(text) or unstorable(text)
            row.cells[column] = "" if fault else tidy(text)
            if fault:
                self._refuse_named(row, column, fault)
        return row

    def _refuse_named(self, row: Row, column: str | None, message: str) -> None:
        name = row[self.columns[0]]
        row.refuse(
            column, f"{self.columns[0].capitalize()} {quoted(name)}: {message}" if name else message
        )
