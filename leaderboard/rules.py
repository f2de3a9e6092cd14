"""The rules that turn scores into finals and prizes, as pure functions."""

import math
from collections.abc import Mapping, Sequence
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


def places_won(
    ranking: Sequence[int], places: Sequence[int], fixed: Mapping[int, int]
) -> dict[int, int]:
    """Each team's place, given the teams that can win in order, and those that keep a paid one."""
    won = dict(fixed)
    free = [place for place in places if place not in fixed.values()]
    for team in ranking:
        if team in fixed:
            # Nobody moves up past a better team that has to stay where it is.
            free = [place for place in free if place > fixed[team]]
        elif free:
            won[team] = free.pop(0)
    return won


def split_to_the_cent(amount: Decimal, weights: Sequence[Decimal]) -> list[Decimal]:
    """In proportion. Odd cents go to the largest remainders, the earlier of equals."""
    cents, total = int(amount * 100), Fraction(sum(weights))
    exact = [cents * Fraction(weight) / total for weight in weights]
    parts = list(map(math.floor, exact))
    by_remainder = sorted(range(len(parts)), key=lambda one: parts[one] - exact[one])
    for one in by_remainder[: cents - sum(parts)]:
        parts[one] += 1
    return [Decimal(part).scaleb(-2) for part in parts]
