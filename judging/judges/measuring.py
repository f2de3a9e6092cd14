"""Measures a judge on labelled pairs: its accuracy, its speed and its cost."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judging.judges.base import Judge, JudgeFault, Usage
from judging.judges.caller import JudgeDown
from judging.judges.labelled_pairs import LabelledPair
from judging.judges.lots import ask_each, paced
from judging.judges.specs import JudgeSettings, build_judge
from kinds.accuracy import balanced_accuracy
from kinds.problems import Problems


@dataclass
class Tally:
    hits_on_yes: int = 0
    yes: int = 0
    hits_on_no: int = 0
    no: int = 0
    undecided: int = 0

    def add(self, label: bool, verdict: bool | None) -> None:
        """An undecided verdict is a miss, as it is in a round."""
        self.undecided += verdict is None
        if label:
            self.yes += 1
            self.hits_on_yes += verdict is True
        else:
            self.no += 1
            self.hits_on_no += verdict is False

    @property
    def pairs(self) -> int:
        return self.yes + self.no

    @property
    def balanced_accuracy(self) -> float | None:
        return balanced_accuracy(self.hits_on_yes, self.yes, self.hits_on_no, self.no)


@dataclass
class Measurement:
    overall: Tally
    kinds: dict[str, Tally]
    usage: Usage
    seconds: float = 0


async def measure(
    settings: JudgeSettings,
    pairs: Sequence[LabelledPair],
    on_progress: Callable[[int], None] = lambda done: None,
) -> Measurement:
    """Raises `BadInput` for texts that the judge cannot read whole, or `JudgeDown`."""
    judge = build_judge(settings.recipe, settings)
    caller = paced(judge, settings)
    found = Measurement(Tally(), {one.kind: Tally() for one in pairs if one.kind}, Usage())

    def tally(place: int, verdict: bool | None) -> None:
        one = pairs[place]
        found.overall.add(one.label, verdict)
        if one.kind:
            found.kinds[one.kind].add(one.label, verdict)
        on_progress(found.overall.pairs)

    try:
        _refuse_overlong(judge, pairs)
        # Finds a dead judge in one call, and keeps the loading of a model off the clock.
        await caller.probe(found.usage)
        started = time.monotonic()
        await ask_each(caller, (one.pair for one in pairs), found.usage, tally)
        found.seconds = time.monotonic() - started
    except JudgeFault as fault:
        raise JudgeDown(fault) from None
    finally:
        await judge.close()
    return found


def _refuse_overlong(judge: Judge, pairs: Sequence[LabelledPair]) -> None:
    problems = Problems()
    for one in pairs:
        if excess := judge.too_long(one.pair.text):
            problems.add(f"Too long for the judge: {excess}.", row=one.row, field="text")
    problems.raise_any()
