"""The queue, as workers, entrants and organizers see it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q, QuerySet, Sum
from django.db.models.functions import Now
from django.utils import timezone

from competition.models import Round, State
from judging.judges.base import Cause
from judging.models import PENDING, Evaluation, Grading, JudgeVersion, Spend, Stage

_SAFE = "Your entry is stored and will be scored without any action from you."


@dataclass(frozen=True)
class Progress:
    """What an entrant is told. None of it depends on which verdicts are already stored."""

    state: str
    percent: int | None = None
    place: int | None = None
    wait_seconds: int | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Backlog:
    entries: int
    oldest: datetime | None


def pending(round: Round) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(PENDING, grading__round=round, grading__live=True)


def backlog(round: Round) -> Backlog:
    return Backlog(**pending(round).aggregate(entries=Count("pk"), oldest=Min("created")))


def claimable(judge_id: int) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(PENDING, lease=None, grading__in=_funded(judge_id))


def next_to_serve(judge_id: int) -> Grading | None:
    """A grading that has work for this judge or, if it is paused, can pay for a probe."""
    rested = _funded(judge_id).select_related("judge", "round").exclude(judge__probe_at__gt=Now())
    has_work = Q(pk__in=claimable(judge_id).values("grading")[:1])
    stalled = Q(judge__paused_since__isnull=False, round__stored_state=State.OPEN)
    return rested.filter(has_work | stalled).first()


def judges_with_work() -> list[int]:
    return [pk for pk in JudgeVersion.objects.values_list("pk", flat=True) if next_to_serve(pk)]


def _funded(judge_id: int) -> QuerySet[Grading]:
    at_work = Grading.objects.filter(
        Q(live=True) | Q(stage__in=(Stage.RESCORING, Stage.ADVISORY)), judge=judge_id
    )
    return at_work.exclude(round__spend__held_until__gt=Now())


def progress_of(evaluations: list[Evaluation]) -> dict[int, Progress]:
    """For live evaluations of one grading, in a fixed number of queries."""
    progress = {evaluation.pk: Progress("scored") for evaluation in evaluations}
    unscored = [evaluation for evaluation in evaluations if not evaluation.scored]
    if not unscored:
        return progress
    grading = Grading.objects.select_related("judge", "round__spend").get(pk=unscored[0].grading_id)
    reason = _why_waiting(grading.judge, grading.round.spend)
    queued = [evaluation for evaluation in unscored if evaluation.lease_id is None]
    if reason:
        progress |= {evaluation.pk: Progress("waiting", reason=reason) for evaluation in queued}
    elif grading.round.frozen:  # A place in the queue would count rivals' entries.
        progress |= {evaluation.pk: Progress("queued") for evaluation in queued}
    elif queued:
        progress |= _places(grading.judge, queued)
    for evaluation in unscored:
        if evaluation.lease_id is not None:
            progress[evaluation.pk] = Progress("judging", percent=evaluation.percent_done)
    return progress


def _why_waiting(judge: JudgeVersion, spend: Spend) -> str | None:
    if judge.paused is Cause.DOWNLOADING:
        return f"{Cause.DOWNLOADING.advice} {_SAFE}"
    if judge.paused:
        return f"The judge is unavailable at the moment. {_SAFE}"
    if spend.held_until:
        return f"Judging is on hold until the organizers raise the round's budget. {_SAFE}"
    return None


def _places(judge: JudgeVersion, queued: list[Evaluation]) -> dict[int, Progress]:
    sums: dict[str, Count | Sum] = {}
    for one in queued:
        up_to_it = Q(turn__lt=one.turn) | Q(turn=one.turn, pk__lte=one.pk)
        sums[f"place{one.pk}"] = Count("pk", filter=up_to_it & Q(lease=None))
        sums[f"calls{one.pk}"] = Sum("most_calls", filter=up_to_it | Q(lease__isnull=False))
    line = Evaluation.objects.filter(
        PENDING,
        bulk=False,
        grading__live=True,
        grading__judge=judge,
        grading__round__spend__held_until=None,
    ).exclude(grading__round__freeze__lte=timezone.now())
    found = line.aggregate(**sums)
    speed = judge.speed and judge.speed * max(judge.leases.count(), 1)
    return {
        one.pk: Progress(
            "queued",
            place=max(found[f"place{one.pk}"], 1),
            wait_seconds=round((found[f"calls{one.pk}"] or 0) / speed) + 1 if speed else None,
        )
        for one in queued
    }
