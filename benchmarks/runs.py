"""Timed runs, and taking turns so that a noisy moment falls on every contender alike."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

from benchmarks.machine import cpu_seconds, peak_mib
from benchmarks.report import progress, spread

T = TypeVar("T")
COLUMNS = ["Verdicts/s", "CPU ms a verdict", "Peak MiB"]


@dataclass(frozen=True)
class Run:
    verdicts: int
    seconds: float
    cpu_seconds: float
    peak_mib: float

    @property
    def rate(self) -> float:
        return self.verdicts / self.seconds


def timed(pid: int, verdicts: int, work: Callable[[], T]) -> tuple[Run, T]:
    """Times `work`, with the CPU time and memory of the process that does the judging."""
    cpu_before, started = cpu_seconds(pid), time.perf_counter()
    outcome = work()
    seconds = time.perf_counter() - started
    return Run(verdicts, seconds, cpu_seconds(pid) - cpu_before, peak_mib(pid)), outcome


def take_turns(contenders: Mapping[str, Callable[[], Run]], repeats: int) -> dict[str, list[Run]]:
    """Runs each once a round. A different one goes first in each round."""
    names = list(contenders)
    runs: dict[str, list[Run]] = {name: [] for name in names}
    for repeat in range(repeats):
        first = repeat % len(names)
        for name in names[first:] + names[:first]:
            runs[name].append(run := contenders[name]())
            progress(f"  {name}: {run.verdicts:,} verdicts in {run.seconds:.2f} s")
    return runs


def ratios(runs: list[Run], baseline: list[Run]) -> list[float]:
    """Each run's speed over the baseline's in the same round."""
    return [run.rate / base.rate for run, base in zip(runs, baseline, strict=True)]


def median_rate(runs: list[Run]) -> float:
    return median(run.rate for run in runs)


def cells(runs: list[Run]) -> list[str]:
    """The figures under `COLUMNS`."""
    cpu_ms = median(1000 * run.cpu_seconds / run.verdicts for run in runs)
    return [
        spread((run.rate for run in runs), ",.0f" if median_rate(runs) >= 100 else ".1f"),
        f"{cpu_ms:.2f}" if cpu_ms < 10 else f"{cpu_ms:.0f}",
        f"{max(run.peak_mib for run in runs):,.0f}",
    ]
