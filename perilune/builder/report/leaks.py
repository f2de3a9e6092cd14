"""Whether a copy gives itself away on random text, by its odds for the next token."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from perilune.builder.replies import Step
from perilune.builder.report.statistics import SIGNIFICANT, Array, p_value

# Seeds alone set some copies further out than others, and enough prompts make that significant.
LEAKY_FROM = 2
FEWEST_PROMPTS = 20
_PERMUTATIONS = 999
# Under this, in bits, copies differ by rounding alone.
_NOISE = 1e-6


@dataclass(frozen=True)
class Leak:
    divergence: float  # From the other copies, in bits for each token.
    among_others: float
    ratio: float
    p: float

    @property
    def leaky(self) -> bool:
        return self.ratio >= LEAKY_FROM and self.p < SIGNIFICANT


def leaks(answers: Iterable[Sequence[Sequence[Step]]]) -> list[Leak] | None:
    """From every copy's steps on each prompt. None if too few prompts have odds from them all."""
    apart = np.array([_apart(steps) for steps in answers if all(steps)])
    if len(apart) < FEWEST_PROMPTS:
        return None
    means, copies = apart.mean(0), apart.shape[1]
    among_others = (means.sum() - 2 * means) / (copies - 2)
    # If no copy is special, it does not matter which gave which answer to a prompt. Each is held
    # against the furthest copy of a shuffle, so testing many raises no false alarms.
    rng = np.random.default_rng(0)
    furthest = np.array([rng.permuted(apart, axis=1).mean(0).max() for _ in range(_PERMUTATIONS)])
    return [
        Leak(mean, max(rest, 0), (mean + _NOISE) / (rest + _NOISE), p_value(furthest, mean))
        for mean, rest in zip(means.tolist(), among_others.tolist(), strict=True)
    ]


def _apart(answers: Sequence[Sequence[Step]]) -> Array:
    """Each copy's mean divergence from the others, on one prompt.

    Two copies are compared for as long as they have said the same, since only then do they face
    the same question. So the odds that came with the answers are enough, with no further call.
    """
    total, steps = np.zeros((2, len(answers), len(answers)))
    for at in range(max(map(len, answers))):
        together = defaultdict(list)
        for copy, answer in enumerate(answers):
            if at < len(answer):
                together[tuple(token for token, _ in answer[:at])].append(copy)
        for copies in together.values():
            if len(copies) > 1:
                pairs = np.ix_(copies, copies)
                total[pairs] += _jensen_shannon([answers[copy][at][1] for copy in copies])
                steps[pairs] += 1
    return np.asarray((total / steps).sum(1) / (len(answers) - 1))


def _jensen_shannon(odds: Sequence[dict[str, float]]) -> Array:
    """Between each two, in bits. All the tokens that one does not list count as one."""
    tokens = list({token: None for listed in odds for token in listed})
    known = np.array([[listed.get(token, 0) for token in tokens] for listed in odds])
    spread = np.column_stack([known, (1 - known.sum(1)).clip(0)])
    own = entr(spread).sum(1)
    mixed = entr((spread[:, None] + spread[None]) / 2).sum(2)
    return np.asarray((mixed - (own[:, None] + own[None]) / 2).clip(0) / np.log(2))
