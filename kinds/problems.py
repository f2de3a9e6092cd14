"""Faults in a user's input, each with its cause and its place."""

from dataclasses import dataclass

MAX_PROBLEMS = 1000


@dataclass(frozen=True, kw_only=True)
class Problem:
    file: str | None = None
    row: int | None = None
    field: str | None = None
    message: str

    @property
    def place(self) -> str:
        parts = [self.file, self.row and f"row {self.row}", self.field]
        return ", ".join(part for part in parts if part)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class BadInput(Exception):
    def __init__(self, *problems: Problem) -> None:
        count = len(problems)
        super().__init__(str(problems[0]) if count == 1 else f"There are {count:,} problems.")
        self.problems = list(problems)


class TooLarge(BadInput):
    """Past a stated limit of size, so reading stopped there."""


class Problems:
    """Collects problems, so that they can all be reported at once."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(
        self,
        message: str,
        *,
        file: str | None = None,
        row: int | None = None,
        field: str | None = None,
    ) -> None:
        self.found.append(Problem(file=file, row=row, field=field, message=message))
        if len(self.found) == MAX_PROBLEMS:
            note = Problem(message=f"Reading stopped after {MAX_PROBLEMS:,} problems.")
            raise BadInput(*self.found, note)

    def raise_any(self) -> None:
        if self.found:
            raise BadInput(*self.found)


def quoted(value: object) -> str:
    """A user's value, short and printable, for use in a message."""
    text = str(value)
    shown = "".join(mark if mark.isprintable() else " " for mark in text[:60])
    return f'"{shown}…"' if len(text) > 60 else f'"{shown}"'
