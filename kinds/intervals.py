"""95% intervals for shares and for the differences between two groups."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, variance

from kinds.results import Interval

Z = NormalDist().inv_cdf(0.975)


def wilson(hits: int, count: int) -> Interval:
    centre = (hits + Z**2 / 2) / (count + Z**2)
    reach = Z * math.sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < count else 1.0)


def newcombe(one: Sequence[float], other: Sequence[float]) -> Interval:
    """For the difference between two shares, each given as ones and zeros."""
    (a, a_low, a_high), (b, b_low, b_high) = (
        (fmean(group), *wilson(round(sum(group)), len(group))) for group in (one, other)
    )
    return a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def welch(one: Sequence[float], other: Sequence[float]) -> Interval:
    """For the difference between two means. Each group has two values or more."""
    from scipy.special import stdtrit  # Too heavy for every process to import.

    a, b = (variance(group) / len(group) for group in (one, other))
    difference = fmean(one) - fmean(other)
    if not a**2 + b**2:
        return difference, difference
    freedom = (a + b) ** 2 / (a**2 / (len(one) - 1) + b**2 / (len(other) - 1))
    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(a + b)
    return difference - reach, difference + reach
