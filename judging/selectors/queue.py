"""The queue, as workers, entrants and organizers see it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Now
from django.utils import timezone

from accounts.prepared import first, prepared
from competition.models import Round, State
from judging.judges.base import Cause
from judging.models import PENDING, Evaluation, Grading, JudgeVersion, Lease, Spend, Stage

_OF_A_FREEZE = ("round__freeze", "round__stored_state")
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
    [grading] = _with_its_state(unscored[0].grading_id)
    reason = _why_waiting(grading.judge, grading.round.spend)
    queued = [evaluation for evaluation in unscored if evaluation.lease_id is None]
    if reason:
        progress |= {evaluation.pk: Progress("waiting", reason=reason) for evaluation in queued}
    elif grading.round.frozen:  # A place in the queue would count rivals' entries.
        progress |= {evaluation.pk: Progress("queued") for evaluation in queued}
    elif queued:
        progress |= _places(grading.judge, grading.workers, queued)
    for evaluation in unscored:
        if evaluation.lease_id is not None:
            progress[evaluation.pk] = Progress("judging", percent=evaluation.percent_done)
    return progress


@prepared
def _with_its_state(grading_id: int) -> QuerySet[Any]:
    leases = Lease.objects.filter(judge=OuterRef("judge")).values("judge").annotate(n=Count("pk"))
    return (
        Grading.objects.select_related("judge", "round__spend")
        .filter(pk=grading_id)
        .only("judge__pause_cause", "judge__speed", "round__spend__held_until", *_OF_A_FREEZE)
        .annotate(workers=leases.values("n"))
    )


def _why_waiting(judge: JudgeVersion, spend: Spend) -> str | None:
    if judge.paused is Cause.DOWNLOADING:
        return f"{Cause.DOWNLOADING.advice} {_SAFE}"
    if judge.paused:
        return f"The judge is unavailable at the moment. {_SAFE}"
    if spend.held_until:
        return f"Judging is on hold until the organizers raise the round's budget. {_SAFE}"
    return None


def _places(
    judge: JudgeVersion, workers: int | None, queued: list[Evaluation]
) -> dict[int, Progress]:
    turns, ids = [one.turn for one in queued], [one.pk for one in queued]
    sums = first(_ahead(judge.pk, timezone.now(), turns, ids)) or [0, 0] * len(queued)
    speed = judge.speed and judge.speed * (workers or 1)
    return {
        pk: Progress(
            "queued",
            place=max(place, 1),
            wait_seconds=round((calls or 0) / speed) + 1 if speed else None,
        )
        for pk, place, calls in zip(ids, sums[::2], sums[1::2], strict=True)
    }


@prepared
def _ahead(judge_id: int, now: datetime, turns: list[int], ids: list[int]) -> QuerySet[Any]:
    """One row. For each evaluation, its place in the line and the calls that come before it."""
    sums: dict[str, Count | Sum] = {}
    for number, (turn, pk) in enumerate(zip(turns, ids, strict=True)):
        up_to_it = Q(turn__lt=turn) | Q(turn=turn, pk__lte=pk)
        sums[f"place{number}"] = Count("pk", filter=up_to_it & Q(lease=None))
        sums[f"calls{number}"] = Sum("most_calls", filter=up_to_it | Q(lease__isnull=False))
    moving = Grading.objects.filter(
        Q(round__freeze=None) | Q(round__freeze__gt=now),
        live=True,
        judge=judge_id,
        round__spend__held_until=None,
    )
    line = Evaluation.objects.filter(PENDING, bulk=False, grading__in=moving)
    return line.values("bulk").annotate(**sums).values_list(*sums)
