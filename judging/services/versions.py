"""The steps of a version's life. All but claiming take a round that the caller has locked."""

from dataclasses import asdict

from django.db.models import Max
from django.utils import timezone

from accounts.models import User
from competition.models import Round, TestSet
from competition.models.rounds import claim_time
from competition.services.record import record
from competition.services.test_sets import go_live
from judging.models import PENDING, Evaluation, Grading, JudgeVersion, Stage
from judging.selectors.gradings import Planner, candidate_grading
from judging.selectors.versions import unclaimed_versions
from judging.services.gradings import add_evaluations
from judging.services.rescoring import drop_unscored
from kinds.problems import Problem


def next_version(round: Round) -> int:
    return int(round.gradings.aggregate(last=Max("version"))["last"]) + 1


def add_candidate(
    round: Round, actor: User, test_set: TestSet, judge: JudgeVersion, **options: str
) -> Grading:
    """It takes the place of any other. Their verdicts are kept, so nothing bought is lost."""
    if other := candidate_grading(round):
        discard(other, actor)
    grading = round.gradings.create(
        version=next_version(round),
        test_set=test_set,
        judge=judge,
        live=False,
        stage=Stage.CHECKING,
        **options,
    )
    record(round, actor, f"Started version {grading.version}", grading.override_reason)
    return grading


def claim_version(grading_id: int) -> Grading | None:
    if unclaimed_versions().filter(pk=grading_id).update(claimed=timezone.now()):
        return Grading.objects.select_related("round", "judge", "test_set").get(pk=grading_id)
    return None


def keep_claim(grading: Grading, *, retry_soon: bool = False) -> bool:
    """False once someone has moved it to another stage."""
    same = Grading.objects.filter(pk=grading.pk, stage=grading.stage)
    return bool(same.update(claimed=claim_time(retry_soon=retry_soon)))


def note_progress(grading: Grading, begun: int, backlog: int) -> None:
    grading.begun, grading.backlog = begun, backlog
    grading.save(update_fields=["begun", "backlog"])


def move_on(grading: Grading, stage: Stage, *fields: str) -> None:
    grading.stage = stage
    grading.save(update_fields=["stage", *fields])


def reject(grading: Grading, problems: list[Problem]) -> None:
    grading.problems = [asdict(problem) for problem in problems]
    move_on(grading, Stage.REJECTED, "problems")
    drop_unscored(grading)
    record(grading.round, None, f"The checks rejected version {grading.version}")


def discard(grading: Grading, actor: User) -> None:
    move_on(grading, Stage.DISCARDED)
    drop_unscored(grading)
    record(grading.round, actor, f"Discarded version {grading.version}")


def switch(round: Round, old: Grading, new: Grading, actor: User, reason: str) -> None:
    """Makes `new` the live version. Entries that were waiting for the old one wait for it."""
    round.gradings.filter(pk=old.pk).update(live=False)
    new.live, new.applied, new.replaced, new.reason = True, timezone.now(), old, reason
    move_on(new, Stage.APPLIED, "live", "applied", "replaced", "reason")
    go_live(round, new.test_set)
    round.judge_name, round.override_reason = new.judge.name, new.override_reason
    round.save()
    waiting = list(old.evaluations.filter(PENDING))
    calls = {split: Planner(new, split).most_calls for split in {one.split for one in waiting}}
    add_evaluations(
        new,
        (
            Evaluation(
                submission_id=one.submission_id,
                grading=new,
                split=one.split,
                bulk=one.bulk,
                turn=one.turn,
                most_calls=calls[one.split],
            )
            for one in waiting
            if calls[one.split]
        ),
    )
    drop_unscored(old)
    record(round, actor, f"Applied version {new.version}", reason)
