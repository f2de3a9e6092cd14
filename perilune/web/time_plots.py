"""Lays out the plots of a figure over time. All coordinates are percentages of a plot's box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from leaderboard.models import Threshold
from leaderboard.selectors.boards import Board
from leaderboard.selectors.forecasts import Watch, end_of
from perilune.ticks import ticks

Point = tuple[datetime, float, str]
Level = tuple[float, str]


@dataclass(frozen=True)
class Plot:
    summary: str
    path: str
    points: list[tuple[str, str, str]]
    gridlines: list[tuple[str, str]]
    levels: list[tuple[str, str]]
    start: datetime
    end: datetime


def progress_plot(board: Board) -> Plot | None:
    records, baseline = board.history(), board.baseline
    if not records or baseline is None:
        return None
    end = max(min(_this_minute(), board.round.closes), records[-1].submitted)
    # A round may have been open for years before anyone entered.
    start = max(board.round.opens, records[0].submitted - (end - records[0].submitted))
    values = [baseline.value, *(one.result.value for one in records)]
    floor = max(math.ceil(min(values) * 10) * 10 - 10, 0)
    up_to_perfect = [line / 100 for line in range(100, floor - 1, -10 if floor >= 50 else -20)]
    return _plot(
        f"The best score is {records[-1].result.text}, against a baseline of {baseline.text}.",
        [(one.submitted, one.result.value, f"{one.team}: {one.result.text}") for one in records],
        [(baseline.value, board.round.scorer.baseline_name)],
        ticks(min(values), max(values)) if baseline.measured else up_to_perfect,
        (start, end),
        in_percent=baseline.text.endswith("%"),
        bottom=None if baseline.measured else floor / 100,
    )


def threshold_plot(threshold: Threshold) -> Plot | None:
    points = [
        (datetime.fromisoformat(at), value, f"{round}: {threshold.worded(value)}")
        for at, value, round in threshold.history
    ]
    if not points:
        return None
    end = max(_this_minute(), points[-1][0])
    start = points[0][0] - max((end - points[0][0]) / 10, timedelta(hours=1))
    values = [threshold.value, *(value for _, value, _ in points)]
    axis = ticks(min(values), max(values))
    if threshold.tasks:
        axis = [count for count in ticks(0, len(threshold.tasks)) if count.is_integer()]
    return _plot(
        f"The best result is {threshold.worded(points[-1][1])}, against {threshold.goal}.",
        points,
        [(threshold.value, "The threshold")],
        axis,
        (start, end),
        in_percent=threshold.in_percent,
    )


def forecast_plot(watch: Watch) -> Plot | None:
    points = [
        (end_of(one.day) - timedelta(minutes=1), one.pooled, f"By {one.day}: {one.pooled:.0%}")
        for one in watch.outlooks
        if one.pooled is not None
    ]
    if not points:
        return None
    return _plot(
        f"The pooled chance of a crossing. {points[-1][2]}.",
        points,
        [],
        [0, 0.25, 0.5, 0.75, 1],
        (min(watch.threshold.created, points[0][0]), points[-1][0]),
        in_percent=True,
        in_steps=False,
    )


def _this_minute() -> datetime:
    return timezone.now().replace(second=0, microsecond=0)  # So that refreshes match.


def _plot(
    summary: str,
    points: Sequence[Point],
    levels: Sequence[Level],
    axis: Sequence[float],
    span: tuple[datetime, datetime],
    *,
    in_percent: bool,
    bottom: float | None = None,
    in_steps: bool = True,
) -> Plot:
    (start, end), top, low = span, max(axis), min(axis) if bottom is None else bottom
    seconds = max((end - start).total_seconds(), 1)

    def y(value: float) -> str:
        return f"{100 * (top - value) / (top - low):.2f}"

    placed = [
        (f"{100 * (at - start).total_seconds() / seconds:.2f}", y(value), label)
        for at, value, label in points
    ]
    (first_x, first_y, _), *later = placed
    onwards = "".join(f" H{x} V{up}" if in_steps else f" L{x} {up}" for x, up, _ in later)
    return Plot(
        summary=summary,
        path=f"M{first_x} {first_y}{onwards}{' H100' * in_steps}",
        points=placed,
        gridlines=[(y(one), f"{100 * one:g}%" if in_percent else f"{one:,g}") for one in axis],
        levels=[(y(value), label) for value, label in levels],
        start=start,
        end=end,
    )
