"""What a threshold's forecasts say together, and how good they were once it is known."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from statistics import fmean

from django.db.models import Max
from django.utils import timezone

from competition.errors import NotFound
from competition.models import Benchmark
from competition.selectors.rounds import Viewer
from leaderboard.models import Forecast, Threshold
from leaderboard.odds import brier, pooled

BEST_SHOWN = 20


@dataclass(frozen=True)
class Outlook:
    """For one day. `happened` is None until it has passed or the threshold is crossed."""

    day: date
    forecasters: int
    pooled: float | None
    own: float | None
    happened: bool | None

    @property
    def brier(self) -> float | None:
        return (
            None
            if self.pooled is None or self.happened is None
            else brier(self.pooled, self.happened)
        )


@dataclass(frozen=True)
class Forecaster:
    username: str
    brier: float
    days: int


@dataclass(frozen=True)
class Watch:
    threshold: Threshold
    outlooks: list[Outlook]
    best: list[Forecaster]
    own_brier: float | None

    @property
    def open_days(self) -> list[Outlook]:
        return [one for one in self.outlooks if one.happened is None]


def end_of(day: date) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), UTC)


def happened(threshold: Threshold, day: date) -> bool | None:
    if threshold.crossed:
        return threshold.crossed < end_of(day)
    return False if timezone.now() >= end_of(day) else None


def threshold_of(benchmark: Benchmark, threshold_id: int, *, lock: bool = False) -> Threshold:
    found = benchmark.thresholds.select_for_update() if lock else benchmark.thresholds.all()
    if threshold := found.filter(pk=threshold_id).first():
        return threshold
    raise NotFound("threshold")


def follows(viewer: Viewer, benchmark: Benchmark) -> bool:
    return benchmark.follows.filter(user=viewer.pk or 0).exists()


def watch_of(viewer: Viewer, threshold: Threshold) -> Watch:
    """Each person counts once for a day, with their last word from before it was known."""
    made = threshold.forecasts.filter(made__lt=threshold.crossed or timezone.now())
    latest = made.order_by().values("user", "day").annotate(last=Max("pk")).values("last")
    by_day: dict[date, dict[str, float]] = defaultdict(dict)
    for day, name, probability in Forecast.objects.filter(pk__in=latest).values_list(
        "day", "user__username", "probability"
    ):
        by_day[day][name] = probability
    outlooks, scores = [], defaultdict(list)
    for day in threshold.days:
        given, outcome = by_day[day], happened(threshold, day)
        together = pooled(given.values()) if given else None
        outlooks.append(
            Outlook(day, len(given), together, given.get(viewer.get_username()), outcome)
        )
        for name, probability in given.items() if outcome is not None else ():
            scores[name].append(brier(probability, bool(outcome)))
    ranked = sorted(
        (Forecaster(name, fmean(own), len(own)) for name, own in scores.items()),
        key=lambda one: (-one.days, one.brier, one.username),
    )
    own = scores.get(viewer.get_username())
    return Watch(threshold, outlooks, ranked[:BEST_SHOWN], fmean(own) if own else None)
