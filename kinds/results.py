"""What scoring an entry gives, for any kind of benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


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

    def shown(self) -> dict[str, Any]:
        return {"points": self.points, "possible": self.possible, "score": self.score} | self.detail


def percentage(points: int, possible: int) -> str:
    """How every view prints a score. Only a perfect one reads 100.00%."""
    return f"{1 if points == possible else min(points / possible, 0.9999):.2%}"
