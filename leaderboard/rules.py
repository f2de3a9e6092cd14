"""The rules that turn scores into finals and prizes, as pure functions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

from kinds.results import Result


@dataclass(frozen=True)
class Candidate:
    id: UUID
    picked: bool
    public: tuple[int, int]  # Points, then the tiebreak.


def choose_finals(latest_first: Sequence[Candidate], slots: int) -> list[Candidate]:
    """The team's picks, then its latest entry, then its best public ones, the later of equals."""
    picks = [candidate for candidate in latest_first if candidate.picked]
    best_first = sorted(latest_first, key=lambda candidate: candidate.public, reverse=True)
    return list(dict.fromkeys([*picks, *latest_first[:1], *best_first]))[:slots]


def points_for_a_prize(baseline: Result, margin: Decimal) -> int:
    """The fewest points that close `margin` of the distance from the baseline to perfect."""
    if not margin:
        return 0
    distance = baseline.possible - baseline.points
    return baseline.points + max(math.ceil(Fraction(margin) * distance), 1)
