"""The area under the ROC curve, as whole numbers, with DeLong's interval."""

import math
from collections.abc import Sequence

import numpy as np

from kinds.intervals import Z
from kinds.results import Interval


def auc(truth: Sequence[str], scores: Sequence[str]) -> tuple[int, int, Interval | None]:
    """Two points for each yes that outscores a no, and one for a tie, and the most there can be."""
    values, is_yes = (
        np.fromiter(map(float, scores), float),
        np.fromiter(map("yes".__eq__, truth), bool),
    )
    yes, no = np.sort(values[is_yes]), np.sort(values[~is_yes])
    beaten, beating = (
        np.searchsorted(other, one, "left") + np.searchsorted(other, one, "right")
        for one, other in ((yes, no), (no, yes))
    )
    points, possible = int(beaten.sum()), 2 * len(yes) * len(no)
    if min(len(yes), len(no)) < 2:
        return points, possible, None
    spread = sum(
        np.var(places / (2 * len(other)), ddof=1) / len(places)
        for places, other in ((beaten, no), (beating, yes))
    )
    area, reach = points / possible, Z * math.sqrt(spread)
    return points, possible, (max(area - reach, 0), min(area + reach, 1))
