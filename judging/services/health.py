"""Pausing a judge, resuming it, and keeping all workers within its rate."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from judging.judges.base import Cause
from judging.models import JudgeVersion, Pace

log = logging.getLogger(__name__)

SHORTEST_PAUSE, LONGEST_PAUSE = 1.0, 15.0


def pause(judge_id: int, cause: Cause, retry_after: float | None = None) -> None:
    version = JudgeVersion.objects.annotate(now=Now()).get(pk=judge_id)
    if version.paused is not cause and cause is not Cause.DOWNLOADING:
        log.warning('The judge "%s" is paused. %s', version.name, cause.advice)
    since = version.paused_since or version.now
    # The longer it has been down, the less often it is probed.
    rest = min(max((version.now - since).total_seconds() / 2, SHORTEST_PAUSE), LONGEST_PAUSE)
    JudgeVersion.objects.filter(pk=judge_id).update(
        pause_cause=cause,
        paused_since=since,
        probe_at=version.now + timedelta(seconds=max(rest, retry_after or 0)),
    )


def resume(version: JudgeVersion) -> None:
    paused = JudgeVersion.objects.filter(pk=version.pk).exclude(pause_cause="")
    if paused.update(pause_cause="", paused_since=None, probe_at=None):
        log.info('The judge "%s" is working.', version.name)


def note_speed(judge_id: int, verdicts_per_second: float) -> None:
    JudgeVersion.objects.filter(pk=judge_id).update(speed=verdicts_per_second)


@transaction.atomic
def book_time(judge_name: str, seconds: float) -> float:
    """Books the judge's next free stretch of time, and says in how many seconds it starts."""
    Pace.objects.bulk_create([Pace(name=judge_name, booked_until=Now())], ignore_conflicts=True)
    pace = Pace.objects.select_for_update().annotate(now=Now()).get(name=judge_name)
    start = max(pace.booked_until, pace.now)
    pace.booked_until = start + timedelta(seconds=seconds)
    pace.save()
    return (start - pace.now).total_seconds()
