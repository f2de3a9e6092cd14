"""A text's lines, with a limit on how much of it one row may take."""

from collections.abc import Iterator
from typing import IO, Self

from kinds.tables.rows import Unreadable

MAX_LINE_CHARACTERS = 1024 * 1024
ENDLESS_ROW = f"The row has over {MAX_LINE_CHARACTERS:,} characters."


class Lines:
    def __init__(self, text: IO[str]) -> None:
        self._text, self._row, self._left = text, 1, MAX_LINE_CHARACTERS

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if not (line := self._text.readline(self._left + 1)):
            raise StopIteration
        self._left -= len(line)
        if self._left < 0:
            raise Unreadable(f"{ENDLESS_ROW} Look for a double quote left open.", self._row)
        return line

    def end_row(self) -> None:
        self._row, self._left = self._row + 1, MAX_LINE_CHARACTERS

    def each_a_row(self) -> Iterator[str]:
        for line in self:
            self.end_row()
            yield line
