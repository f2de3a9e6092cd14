"""Whether an embedded verdict depends on what else is in its batch."""

import random

from benchmarks.report import Table
from benchmarks.worlds import demo_world
from judging.judges.base import Pair
from judging.judges.embedded import EmbeddedJudge
from judging.judges.specs import JudgeSettings

# The judge sorts what it is given by length, so only a small lot puts unlike lengths together.
LOTS = (2, 5, 16, 128)


def independence(repeats: int) -> Table:
    table = Table(
        "Embedded verdicts, alone and in company",
        ["Pairs asked together", "Verdicts", "Flipped", "Largest change in log-odds"],
    )
    pairs: list[Pair] = []
    for world, answers in (demo_world(15, long=False), demo_world(2, long=True)):
        pairs += world.pairs(answers)
    alone = {pair: _margins([pair])[0] for pair in pairs}
    chance, all_flips = random.Random(0), 0
    for lot in LOTS:
        margins: list[tuple[float, float]] = []
        for _ in range(repeats):
            chance.shuffle(pairs)
            for start in range(0, len(pairs), lot):
                company = pairs[start : start + lot]
                margins += zip([alone[p] for p in company], _margins(company), strict=True)
        flips = sum((before > 0) != (after > 0) for before, after in margins)
        largest = max(abs(before - after) for before, after in margins)
        table.add(lot, f"{len(margins):,}", flips, f"{largest:.2g}")
        all_flips += flips
    table.goal("no verdict depends on its batch", all_flips == 0)
    table.notes.append(f"The closest call has a margin of {min(map(abs, alone.values())):.2g}.")
    return table


def _margins(pairs: list[Pair]) -> list[float]:
    # A new judge remembers no description, so the empty texts run in this company too.
    return EmbeddedJudge(JudgeSettings().recipe, concurrency=1).margins(pairs)
