"""An upper bound on a task's success rate, from the rates of its milestones."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy import fft, special

LEVEL = 0.975
_STEPS_IN_A_DEVIATION = 100
_TAIL = 1e-10


def upper_bound(milestones: Iterable[tuple[int, int]]) -> float:
    """The 97.5% quantile of the product of Beta(s + 1, n - s + 1), for s successes in n trials."""
    return _bound(tuple(sorted(milestones)))


@lru_cache(4096)
def _bound(milestones: tuple[tuple[int, int], ...]) -> float:
    """Sampling would give another answer each time. This convolves the densities of the logs."""
    successes, trials = np.array(milestones, dtype=float).T
    a, b = successes + 1, trials - successes + 1
    if len(milestones) == 1:
        return float(special.betaincinv(a[0], b[0], LEVEL))
    mean = float(np.sum(special.digamma(a + b) - special.digamma(a)))
    variance = np.sum(special.polygamma(1, a) - special.polygamma(1, a + b))
    step = float(np.sqrt(variance)) / _STEPS_IN_A_DEVIATION
    masses = []
    for one, other in zip(a, b, strict=True):
        near, far = -np.log(special.betaincinv(one, other, [1 - _TAIL, _TAIL]))
        edges = np.arange(near, far + 2 * step, step)
        masses.append(-np.diff(special.betainc(one, other, np.exp(-edges))))
    length = sum(map(len, masses))
    size, spectrum = fft.next_fast_len(length, real=True), 1
    for mass in masses:
        spectrum = spectrum * fft.rfft(mass, size)
    total = fft.irfft(spectrum, size)[:length].clip(0)
    total /= total.sum()
    places = np.arange(length) * step
    # The exact mean says where the grid lies, which also undoes the bias of rounding to it.
    upper_edges = places - places @ total + mean + step / 2
    return float(np.exp(-np.interp(1 - LEVEL, total.cumsum(), upper_edges)))
