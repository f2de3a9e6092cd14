"""How sure a score is. The examples of one copy rise and fall together, so copies are the units.

Everything here is for reading. Points decide.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
# With fewer copies that differ, a t-interval misses far more often than it claims to.
LEAST_DIFFERING = 5

Points = Sequence[int]  # For each copy.
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Comparison:
    """`interval` and `p` are None where too few copies differ. `gains` has each copy's then."""

    difference: float
    interval: tuple[float, float] | None
    p: float | None
    gains: list[tuple[int, int]]  # A copy's position, and the points gained on it.


def interval(points: Points, sizes: Points) -> tuple[float, float]:
    """For two copies or more."""
    score, error = _ratio(np.array(points), np.array(sizes))
    reach = _critical(len(sizes)) * error
    return max(float(score - reach), 0), min(float(score + reach), 1)


def compare(points: Points, others: Points, sizes: Points) -> Comparison:
    """A paired test: the two met the same copies, so it is their differences that vary."""
    from scipy.special import stdtr  # Imported late, since most processes never need it.

    differences = np.array(points) - np.array(others)
    gains = [(place, int(gain)) for place, gain in enumerate(differences) if gain]
    if len(gains) < LEAST_DIFFERING:
        return Comparison(int(differences.sum()) / sum(sizes), None, None, gains)
    difference, error = map(float, _ratio(differences, np.array(sizes)))
    reach = _critical(len(sizes)) * error
    p = 2 * float(stdtr(len(sizes) - 1, -abs(difference) / error)) if error else 0.0
    return Comparison(difference, (difference - reach, difference + reach), p, [])


class Crowd:
    """Every team's points on each copy. Most teams of a moonshot have the same."""

    def __init__(self, everyone: Sequence[Points], sizes: Points) -> None:
        self._sizes = np.array(sizes)
        table = np.array(everyone, dtype=np.int32).reshape(len(everyone), len(sizes))
        self._distinct, self._teams = np.unique(table, axis=0, return_counts=True)
        self._distinct = np.asfortranarray(self._distinct)  # Sums across copies are then quick.
        self._ranks: dict[tuple[int, ...], tuple[int, int]] = {}

    def plausible_ranks(self, points: Points) -> tuple[int, int]:
        """From just below the teams that are clearly better to just above those clearly worse."""
        if (key := tuple(points)) not in self._ranks:
            better, worse = self._clearly_apart(key) if len(key) >= LEAST_DIFFERING else (0, 0)
            self._ranks[key] = 1 + better, int(self._teams.sum()) - worse
        return self._ranks[key]

    def reaching(self, place: int, points: float) -> tuple[int, int]:
        """How many teams have at least these points on one copy, and the most that any has."""
        of_copy = self._distinct[:, place]
        return int(self._teams[of_copy >= points].sum()), int(of_copy.max(initial=0))

    def _clearly_apart(self, points: Points) -> tuple[int, int]:
        differences = self._distinct - np.array(points)
        lead, error = _ratio(differences, self._sizes)
        clear = (np.abs(lead) > _critical(len(points)) * error) & (
            np.count_nonzero(differences, axis=1) >= LEAST_DIFFERING
        )
        better, worse = (int(self._teams[clear & side].sum()) for side in (lead > 0, lead < 0))
        return better, worse


def _ratio(points: NDArray[np.int64], sizes: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """The share along the last axis, and its standard error with the copies as clusters."""
    share = points.sum(axis=-1) / sizes.sum()
    residuals = points - np.expand_dims(share, -1) * sizes
    squares, copies = np.einsum("...i,...i", residuals, residuals), len(sizes)
    return share, np.sqrt(copies / (copies - 1) * squares) / sizes.sum()


def _critical(copies: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(copies - 1, (1 + CONFIDENCE) / 2))
