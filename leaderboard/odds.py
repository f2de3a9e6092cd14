"""Pooling and scoring forecasts."""

import math
from collections.abc import Collection
from statistics import fmean


def pooled(probabilities: Collection[float]) -> float:
    """By the geometric mean of their odds. Each lies strictly between 0 and 1."""
    log_odds = fmean(math.log(one) - math.log1p(-one) for one in probabilities)
    return (1 + math.tanh(log_odds / 2)) / 2


def brier(probability: float, happened: bool) -> float:
    return (probability - happened) ** 2
