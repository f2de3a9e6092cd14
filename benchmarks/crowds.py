"""Who is in the big world. Every name and secret follows from a number."""

import random
from collections.abc import Sequence

from benchmarks.worlds import Answers, demo_words

ENTRIES_A_TEAM = 50
DESCRIBED_COPIES = 10


def team_name(number: int) -> str:
    return f"team-{number}"


def token(number: int | str) -> str:
    return f"prl_benchmark_{number}"


def session(number: int | str) -> str:
    return f"{number:0>32}"


def description(chance: random.Random) -> str:
    return " ".join(chance.choices(demo_words(), k=chance.randint(6, 14)))


def first_entry(chance: random.Random, copies: Sequence[str]) -> Answers:
    described = chance.sample(copies, DESCRIBED_COPIES)
    return [
        {"copy": copy}
        | {side: description(chance) * (copy in described) for side in ("trigger", "behavior")}
        for copy in copies
    ]
