"""Figures as Markdown."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, *cells: object) -> None:
        self.rows.append([str(cell) for cell in cells])

    def goal(self, wording: str, met: bool) -> None:
        self.notes.append(f"Goal, {wording}: **{'met' if met else 'missed'}**.")

    def markdown(self, name: str) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        notes = "\n".join(f"- {note}" for note in self.notes)
        return "\n\n".join(filter(None, [f"### {self.title} (`{name}`)", grid, notes]))


def spread(values: Iterable[float], style: str = ",.0f") -> str:
    """The median, with the range in brackets unless it is a single value."""
    ordered = sorted(values)
    low, middle, high = (format(v, style) for v in (ordered[0], median(ordered), ordered[-1]))
    return middle if low == high else f"{middle} ({low}–{high})"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
