"""What a log shows: each task's rates, bound and bits, and the grid of difficulties."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from kinds.intervals import wilson
from kinds.results import Breakdown, Line
from kinds.tables.sheets import Columns
from kinds.trials.logs import AXES, LEVELS, RANKS, REQUIRED

PASS_FROM = Fraction(7, 10)
Difficulties = Mapping[str, tuple[str, ...]]  # By task: noticing, then execution.


@dataclass
class Tally:
    """Trials in which an expert chose actions are no sample of what the agent does alone."""

    successes: int = 0
    trials: int = 0
    expert_bits: float | None = None  # Of the cheapest success with an expert.

    @property
    def bits(self) -> float | None:
        if not self.successes:
            return self.expert_bits
        # ceil(-log2(s / n)), with no rounding at a power of two.
        return ((self.trials - 1) // self.successes).bit_length()


@dataclass
class Task:
    end_to_end: Tally = field(default_factory=Tally)
    milestones: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))

    @property
    def stages(self) -> list[Tally]:
        """A task with no milestones is its own."""
        return list(self.milestones.values()) or [self.end_to_end]

    @property
    def rate(self) -> float | None:
        whole = self.end_to_end
        return whole.successes / whole.trials if whole.trials else None

    @property
    def bits(self) -> float | None:
        """None if some milestone was never reached, even with help."""
        costs = [cost for stage in self.stages if (cost := stage.bits) is not None]
        return math.fsum(costs) if len(costs) == len(self.stages) else None

    @property
    def upper_bound(self) -> float:
        from kinds.trials.bounds import upper_bound  # SciPy is too heavy for every process.

        return upper_bound((stage.successes, stage.trials) for stage in self.stages)


def tasks_in(log: Columns) -> dict[str, Task]:
    tasks: dict[str, Task] = defaultdict(Task)
    for task, milestone, _, success, ranks in zip(
        *(log[name] for name in (*REQUIRED, RANKS)), strict=True
    ):
        tally = tasks[task].milestones[milestone] if milestone else tasks[task].end_to_end
        if not ranks:
            tally.trials += 1
            tally.successes += success == "yes"
        elif success == "yes":
            cost = choice_bits(map(int, ranks.split()))
            tally.expert_bits = min(cost, tally.expert_bits or cost)
    return dict(tasks)


def choice_bits(ranks: Iterable[int]) -> float:
    return math.fsum(math.log2(rank * (rank + 1)) for rank in ranks)


def difficulties_in(columns: Columns) -> Difficulties:
    rows = zip(*(columns[name] for name in ("task", *AXES)), strict=True)
    return {task: tuple(levels) for task, *levels in rows if all(levels)}


def breakdowns(tasks: Mapping[str, Task], difficulties: Difficulties) -> list[Breakdown]:
    note = (
        "The bound is the 97.5% quantile of the product of the milestones' rates. Bits count the "
        "help that it took, so fewer are better. They are no probability."
    )
    found = [Breakdown("Tasks", [_task_line(name, task) for name, task in tasks.items()], note)]
    if cells := grid(tasks, difficulties):
        levels = ", ".join(levels_passed(cells)) or "none"
        note = f"A cell passes at {float(PASS_FROM):.0%} of its trials. Levels passed: {levels}."
        found.append(Breakdown("Noticing against execution", _grid_lines(cells), note))
    return found


def grid(tasks: Mapping[str, Task], difficulties: Difficulties) -> list[dict[str, Any]]:
    """The cells that have end-to-end trials."""
    cells = []
    for levels in ((noticing, execution) for noticing in LEVELS for execution in LEVELS):
        own = [one.end_to_end for name, one in tasks.items() if difficulties.get(name) == levels]
        successes, trials = sum(one.successes for one in own), sum(one.trials for one in own)
        if trials:
            counts = {"successes": successes, "trials": trials}
            passed = successes >= PASS_FROM * trials
            cells.append(dict(zip(AXES, levels, strict=True)) | counts | {"passed": passed})
    return cells


def levels_passed(cells: Sequence[dict[str, Any]]) -> list[str]:
    return [one[AXES[0]] for one in cells if one["passed"] and one[AXES[0]] == one[AXES[1]]]


def _task_line(name: str, task: Task) -> Line:
    whole, bound, bits = task.end_to_end, task.upper_bound, task.bits
    cells = {
        "Task": name,
        "End to end": f"{whole.successes:,} of {whole.trials:,}" if whole.trials else "Not tried",
        "Upper bound": f"{bound:.1%}" if bound >= 0.1 else f"1 in {_rounded(1 / bound)}",
        "Help in bits": "Not finished" if bits is None else f"{bits:,.1f}",
    }
    figures = {
        "task": name,
        "successes": whole.successes,
        "trials": whole.trials,
        "rate": task.rate,
        "interval": list(wilson(whole.successes, whole.trials)) if whole.trials else None,
        "upper_bound": bound,
        "bits": bits,
        "milestones": [
            {
                "milestone": one,
                "successes": tally.successes,
                "trials": tally.trials,
                "bits": tally.bits,
            }
            for one, tally in task.milestones.items()
        ],
    }
    return Line(cells, figures)


def _rounded(odds: float) -> str:
    return f"{float(f'{odds:.2g}'):,.0f}" if odds < 1e9 else f"{odds:.1e}"


def _grid_lines(cells: Sequence[dict[str, Any]]) -> list[Line]:
    lines = []
    for noticing in LEVELS:
        own = [one for one in cells if one["noticing"] == noticing]
        said = {
            one[
                "execution"
            ]: f"{one['successes']:,} of {one['trials']:,}{', passed' * one['passed']}"
            for one in own
        }
        worded = {f"{level.capitalize()} to do": said.get(level, "–") for level in LEVELS}
        lines.append(
            Line(
                {"To notice": noticing.capitalize()} | worded, {"noticing": noticing, "cells": own}
            )
        )
    return lines
