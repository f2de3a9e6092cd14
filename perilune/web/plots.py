"""Lays out the plots. All coordinates are percentages of a plot's box."""

import math
from dataclasses import dataclass
from datetime import date, datetime

from django.utils import timezone

from leaderboard.selectors.boards import Board, Record
from leaderboard.selectors.report import Leader, Report

FEWEST_SLOTS = 14


@dataclass(frozen=True)
class Plot:
    path: str
    points: list[tuple[str, str, Record]]
    gridlines: list[tuple[str, int]]
    baseline_y: str
    start: datetime
    end: datetime
    best: Record


def progress_plot(board: Board) -> Plot | None:
    records = board.history()
    if not records or board.baseline is None:
        return None
    this_minute = timezone.now().replace(second=0, microsecond=0)  # So that refreshes match.
    end = max(min(this_minute, board.round.closes), records[-1].submitted)
    # A round may have been open for years before anyone entered.
    start = max(board.round.opens, records[0].submitted - (end - records[0].submitted))
    seconds = max((end - start).total_seconds(), 1)
    lowest = min(board.baseline.score, records[0].result.score) * 100
    floor = max(math.ceil(lowest / 10) * 10 - 10, 0)

    def x(moment: datetime) -> str:
        return f"{100 * (moment - start).total_seconds() / seconds:.2f}"

    def y(percent: float) -> str:
        return f"{100 * (100 - percent) / (100 - floor):.2f}"

    points = [(x(record.submitted), y(record.result.score * 100), record) for record in records]
    (first_x, first_y, _), *later = points
    steps = "".join(f" H{across} V{up}" for across, up, _ in later)
    return Plot(
        path=f"M{first_x} {first_y}{steps} H100",
        points=points,
        gridlines=[(y(line), line) for line in range(100, floor - 1, -10 if floor >= 50 else -20)],
        baseline_y=y(board.baseline.score * 100),
        start=start,
        end=end,
        best=records[-1],
    )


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
    ends = [one.uncertainty.interval or (one.row.result.score,) for one in report.leaders]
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
            (one, x(one.row.result.score), list(map(x, one.uncertainty.interval or ())))
            for one in report.leaders
        ],
    )
