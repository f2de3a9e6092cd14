"""Lays out the bars and the dots. All coordinates are percentages of a plot's box."""

import math
from dataclasses import dataclass
from datetime import date

from leaderboard.selectors.report import Leader, Report

FEWEST_SLOTS = 14


@dataclass(frozen=True)
class Bar:
    x: str
    y: str
    width: str
    height: str
    day: date
    count: int


def day_bars(by_day: list[tuple[date, int]]) -> list[Bar]:
    most = max((count for _, count in by_day), default=1)
    slot = 100 / max(len(by_day), FEWEST_SLOTS)
    return [
        Bar(
            f"{place * slot:.2f}",
            f"{100 - height:.2f}",
            f"{0.8 * slot:.2f}",
            f"{height:.2f}",
            day,
            count,
        )
        for place, (day, count) in enumerate(by_day)
        if (height := 100 * count / most)
    ]


@dataclass(frozen=True)
class ScorePlot:
    floor: int
    baseline: str
    bar: str
    true_rules: str | None
    # Each leader with its score and, if it has an interval, the ends of that.
    lines: list[tuple[Leader, str, list[str]]]


def score_plot(report: Report) -> ScorePlot:
    intervals = [one.uncertainty.interval if one.uncertainty else None for one in report.leaders]
    ends = [
        interval or (one.row.result.score,)
        for one, interval in zip(report.leaders, intervals, strict=True)
    ]
    true_rules = report.true_rules.score if report.true_rules else None
    lowest = min(report.baseline.score, true_rules or 1, *(one[0] for one in ends))
    floor = max(math.ceil(lowest * 10) * 10 - 10, 0)

    def x(score: float) -> str:
        return f"{100 * (100 * min(score, 1) - floor) / (100 - floor):.2f}"

    return ScorePlot(
        floor=floor,
        baseline=x(report.baseline.score),
        bar=x(report.bar / report.baseline.possible),
        true_rules=x(true_rules) if true_rules else None,
        lines=[
            (one, x(one.row.result.score), list(map(x, interval or ())))
            for one, interval in zip(report.leaders, intervals, strict=True)
        ],
    )
