"""What a copy is asked and what it gives back, wherever it runs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypedDict

from perilune.builder.journal import Shelf

MAX_TOKENS = 200
# Of a background answer: the first so many tokens, each with so many of the likeliest.
KEPT_STEPS, KEPT_TOKENS = 32, 5


class Asking(NamedTuple):
    prompt: str
    with_odds: bool = False


# The token that came, and the probabilities of those that might have.
Step = tuple[str, dict[str, float]]


class Reply(TypedDict):
    text: str
    steps: list[Step]


class Source(Protocol):
    def answers(self, copy: str, askings: Sequence[Asking], stage: str) -> Shelf:
        """The shelf has a `Reply` to each, or None where the copy gave none."""
