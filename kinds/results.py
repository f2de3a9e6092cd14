"""What scoring an entry gives, for any kind of benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Interval = tuple[float, float]
# The points of a figure that is no count.
STEPS = 10**9


@dataclass(frozen=True)
class Result:
    """Results rank by `points`, then by `tiebreak`. `detail` is the kind's own, and is shown."""

    points: int
    possible: int
    tiebreak: int
    detail: dict[str, Any]
    # The points in each independent part of the test set. Hidden until a round is final.
    parts: Sequence[int] = field(default=(), compare=False)

    @property
    def score(self) -> float:
        return self.points / self.possible

    @property
    def measured(self) -> bool:
        """Whether it is read by its `value`, and its points only sort it."""
        return "measure" in self.detail

    @property
    def measure(self) -> str:
        return str(self.detail.get("measure", "Score"))

    @property
    def value(self) -> float:
        return float(self.detail.get("value", self.score))

    @property
    def text(self) -> str:
        return self.detail.get("text") or percentage(self.points, self.possible)

    @property
    def lower_is_better(self) -> bool:
        return self.detail.get("better") == "lower"

    def could_be(self, value: float) -> bool:
        """Whether its interval, if it has one, holds that."""
        ends = self.detail.get("interval")
        return bool(ends and ends[0] <= value <= ends[1])

    def shown(self) -> dict[str, Any]:
        return {"points": self.points, "possible": self.possible, "score": self.score} | self.detail


@dataclass(frozen=True)
class Measure:
    """A figure in its own units. It is better when lower if `best` is below `worst`."""

    name: str
    worst: float = 0
    best: float = 1
    style: str = ".2%"  # As `format` takes it.
    unit: str = ""

    def result(self, value: float, interval: Interval | None = None, tiebreak: int = 0) -> Result:
        share = min(max((value - self.worst) / (self.best - self.worst), 0), 1)
        return Result(round(share * STEPS), STEPS, tiebreak, self._detail(value, interval))

    def counted(self, points: int, possible: int, interval: Interval | None = None) -> Result:
        """For a share of whole things, so that its score is exact."""
        value = self.worst + (self.best - self.worst) * points / possible
        text = {"text": percentage(points, possible)} if self.style == ".2%" else {}
        return Result(points, possible, 0, self._detail(value, interval) | text)

    def worded(self, value: float) -> str:
        return f"{value:{self.style}}{self.unit}"

    def _detail(self, value: float, interval: Interval | None) -> dict[str, Any]:
        better: Literal["higher", "lower"] = "higher" if self.best > self.worst else "lower"
        # Rounded, so that another machine's arithmetic verifies it.
        return {
            "measure": self.name,
            "better": better,
            "value": round(float(value), 10),
            "text": self.worded(value),
            "interval": interval and [round(float(end), 10) for end in interval],
            "interval_text": interval and self.spanned(interval),
        }

    def spanned(self, interval: Interval) -> str:
        return f"{interval[0]:{self.style}} to {self.worded(interval[1])}"


class Line(NamedTuple):
    """A row of a breakdown: its cells as people read them, and its figures for programs."""

    cells: dict[str, str]
    figures: dict[str, Any]


class Breakdown(NamedTuple):
    title: str
    lines: list[Line]
    note: str = ""

    def shown(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "note": self.note,
            "table": [line.cells for line in self.lines],
            "figures": [line.figures for line in self.lines],
        }


def percentage(points: int, possible: int) -> str:
    """How every view prints a score. Only a perfect one reads 100.00%."""
    return f"{1 if points == possible else min(points / possible, 0.9999):.2%}"
