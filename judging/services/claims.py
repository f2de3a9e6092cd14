"""A worker's transactions: claim work, save it as it goes, and score it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Max, QuerySet

from accounts.prepared import first, prepared
from judging.models import PENDING, Evaluation, JudgeVersion, Verdicts
from judging.selectors.gradings import Need, Plan, grading_as_it_is, lacking, plan, stored_verdicts
from judging.selectors.queue import claimable
from judging.services import budgets, leases
from judging.services.inheriting import Heir
from kinds import bits

OnScored = Callable[[Evaluation], None]


@dataclass
class Job:
    """An evaluation that this worker holds."""

    evaluation: Evaluation
    plan: Plan
    calls: int = 0
    # For each vector that is not complete, how many verdicts it lacked when last seen.
    lacking: dict[UUID, int] = field(default_factory=dict)
    look_again_at: float = 0


@transaction.atomic
def claim_job(lease_id: int, judge_id: int, *, bulk: bool) -> Job | None:
    leases.renew(lease_id)
    passed_over = [0]
    while evaluation := first(_NEXT_IN_LINE[bulk](judge_id, passed_over)):
        grading = grading_as_it_is(evaluation.grading_id)
        evaluation.grading = grading
        job = Job(evaluation, plan(grading, evaluation.split, evaluation.submission.answers))
        if grading.version != 1:
            Heir(grading.judge, job.plan.copies).verdicts_for(job.plan.needs)
        _look(job)
        job.calls = sum(job.lacking.values())
        if budgets.admit(grading.round, job.calls):
            evaluation.lease_id, evaluation.calls_left = lease_id, job.calls
            evaluation.save(update_fields=["lease", "calls_left"])
            if not bulk:
                behind = JudgeVersion.objects.filter(pk=judge_id, live_turn__lt=evaluation.turn)
                behind.update(live_turn=evaluation.turn)
            return job
        passed_over.append(grading.pk)
    return None


def _next_in_line(bulk: bool, judge_id: int, passed_over: list[int]) -> QuerySet[Evaluation]:
    line = claimable(judge_id).filter(bulk=bulk).exclude(grading__id__in=passed_over)
    return line.order_by("turn", "pk").select_for_update(skip_locked=True)[:1]


_NEXT_IN_LINE = {bulk: prepared(partial(_next_in_line, bulk)) for bulk in (False, True)}


def send_to_the_back(evaluation: Evaluation) -> None:
    lane = Evaluation.objects.filter(
        PENDING, bulk=evaluation.bulk, grading__judge=evaluation.grading.judge_id
    )
    last = lane.aggregate(turn=Max("turn"))["turn"] or 0
    lane.filter(pk=evaluation.pk).update(turn=last + 1)


@transaction.atomic
def advance(lease_id: int, job: Job, on_scored: OnScored) -> list[tuple[Need, Verdicts]]:
    """Scores the job if its verdicts are all stored. If not, claims those that nobody is buying."""
    leases.renew(lease_id)
    stored = _look(job)
    if not job.lacking:
        job.evaluation.set_result(job.plan.result(stored))
        job.evaluation.save()
        on_scored(job.evaluation)
        return []
    needs = {need.key: need for need in job.plan.needs if need.key in job.lacking}
    # In the keys' order, so that two workers with the same descriptions cannot deadlock.
    new = sorted(needs.keys() - stored.keys())
    Verdicts.objects.bulk_create(
        [Verdicts(key=key, missing=bits.all_set(needs[key].copy.size)) for key in new],
        ignore_conflicts=True,
    )
    free = Verdicts.objects.select_for_update(skip_locked=True).filter(pk__in=needs, lease=None)
    taken = {row.key: row for row in free if row.missing}
    Verdicts.objects.filter(pk__in=taken).update(lease=lease_id)
    return [(need, taken[key]) for key, need in needs.items() if key in taken]


def save_verdicts(lease_id: int, vectors: Iterable[Verdicts]) -> None:
    for vector in vectors:
        Verdicts.objects.filter(pk=vector.key, lease=lease_id).update(
            yes=vector.yes,
            undecided=vector.undecided,
            missing=vector.missing,
            lease=lease_id if vector.missing else None,
        )


def save_calls_left(lease_id: int, job: Job, calls_left: int) -> None:
    # A share of what this entry had to buy: a share of all would show what others had bought.
    percent = 100 * (job.calls - calls_left) // job.calls
    Evaluation.objects.filter(pk=job.evaluation.pk, lease=lease_id).update(
        calls_left=calls_left, percent_done=percent
    )


def _look(job: Job) -> dict[UUID, Verdicts]:
    stored = stored_verdicts(need.key for need in job.plan.needs)
    job.lacking = lacking(job.plan.needs, stored)
    return stored
