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
    disqualified: bool = False


def choose_finals(latest_first: Sequence[Candidate], slots: int) -> list[Candidate]:
    """The team's picks, then its latest entry, then its best public ones, the later of equals.

    Disqualified entries take only slots that would stay empty, in case they are reinstated.
    """
    in_good_standing = [candidate for candidate in latest_first if not candidate.disqualified]
    out = [candidate for candidate in latest_first if candidate.disqualified]
    return [*_preferred(in_good_standing), *_preferred(out)][:slots]


def _preferred(latest_first: Sequence[Candidate]) -> list[Candidate]:
    picks = [candidate for candidate in latest_first if candidate.picked]
    best_first = sorted(latest_first, key=lambda candidate: candidate.public, reverse=True)
    return list(dict.fromkeys([*picks, *latest_first[:1], *best_first]))


def points_for_a_prize(baseline: Result, margin: Decimal) -> int:
    """The fewest points that close `margin` of the distance from the baseline to perfect."""
    if not margin:
        return 0
    distance = baseline.possible - baseline.points
    return baseline.points + max(math.ceil(Fraction(margin) * distance), 1)


def earns_a_prize(result: Result, baseline: Result, margin: Decimal) -> bool:
    """With a margin, a result that its own interval cannot tell from the baseline is luck."""
    lucky = bool(margin) and result.could_be(baseline.value)
    return result.points >= points_for_a_prize(baseline, margin) and not lucky


def places_won(
    ranking: Sequence[int],
    places: Sequence[int],
    fixed: Mapping[int, int],
    holding: Mapping[int, int],
) -> dict[int, int]:
    """Each team's place, given the teams that can win, in order.

    Those in `fixed` keep theirs. Nobody moves up past a better team that has to stay where it is,
    but nobody loses the place that they are `holding` for that reason.
    """
    won, passed = dict(fixed), 0
    free = [place for place in places if place not in fixed.values()]
    for team in ranking:
        if team in fixed:
            passed = max(passed, fixed[team])
        elif within_reach := [
            one for one in free if one > passed or one >= holding.get(team, math.inf)
        ]:
            won[team] = within_reach[0]
            free = [place for place in free if place > won[team]]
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
