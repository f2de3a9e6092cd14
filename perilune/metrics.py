"""Prometheus metrics. Requests are counted by each web process, and the rest is read on demand."""

import logging
import os
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from accounts.models import Notice
from accounts.selectors import due_notices
from judging.models import PENDING, Evaluation, JudgeVersion
from perilune import pulses

log = logging.getLogger(__name__)

_requests = Counter(
    "perilune_requests", "Requests answered.", ["route", "method", "status"], registry=None
)
_durations = Histogram(
    "perilune_request_seconds",
    "Time until an answer starts.",
    ["route"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 2.5, 10),
    registry=None,
)


def count_request(route: str, method: str, status: str, seconds: float) -> None:
    requests, durations = _series(route, method, status)
    requests.inc()
    durations.observe(seconds)


@cache
def _series(route: str, method: str, status: str) -> tuple[Counter, Histogram]:
    return _requests.labels(route, method, status), _durations.labels(route)


def exposition() -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # `perilune web` sets it for its processes.
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
        registry.register(_durations)
    registry.register(_State())
    return generate_latest(registry)


class _State(Collector):
    def collect(self) -> Iterator[Metric]:
        readable = GaugeMetricFamily(
            "perilune_readable", "1 if these figures could be read.", labels=["figures"]
        )
        for name, read in (("queue", _queue), ("outbox", _outbox), ("processes", _processes)):
            try:
                figures = list(read())
            except Exception as error:  # An outage is when the other figures matter most.
                log.warning("The %s metrics cannot be read (%s).", name, type(error).__name__)
                figures = []
            readable.add_metric([name], bool(figures))
            yield from figures
        yield readable


def _queue() -> Iterator[Metric]:
    depth = GaugeMetricFamily("perilune_queue_depth", "Evaluations not scored.", labels=["lane"])
    wait = GaugeMetricFamily(
        "perilune_queue_oldest_wait_seconds", "The age of the oldest of those.", labels=["lane"]
    )
    for lane, bulk in (("live", False), ("bulk", True)):
        waiting = Evaluation.objects.filter(PENDING, bulk=bulk)
        found = waiting.aggregate(count=Count("pk"), oldest=Min("created"))
        depth.add_metric([lane], found["count"])
        wait.add_metric([lane], _age(found["oldest"]))
    yield from (depth, wait)
    paused = JudgeVersion.objects.exclude(pause_cause="").count()
    yield GaugeMetricFamily("perilune_judges_paused", "Judges that give no verdicts.", paused)


def _outbox() -> Iterator[Metric]:
    unsent = Notice.objects.filter(due__isnull=False).count()
    yield GaugeMetricFamily("perilune_outbox_depth", "Mails and webhook calls to be tried.", unsent)
    oldest = due_notices().values_list("due", flat=True).first()
    yield GaugeMetricFamily(
        "perilune_outbox_overdue_seconds", "How late the next try is.", _age(oldest)
    )


def _processes() -> Iterator[Metric]:
    yield GaugeMetricFamily("perilune_workers_alive", "Workers running.", pulses.alive("worker"))
    yield GaugeMetricFamily("perilune_sweeps_alive", "Sweeps running.", pulses.alive("sweep"))


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0
