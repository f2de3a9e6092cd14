"""Pins a round to its judge, and writes the rows that stand for work."""

from collections.abc import Iterable
from dataclasses import asdict
from uuid import UUID

from django.conf import settings
from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.prepared import prepared
from competition.batches import batched
from competition.models import Round, Split, Submission
from competition.selectors.test_sets import live_test_set
from judging.judges.specs import Recipe
from judging.models import Evaluation, Grading, JudgeVersion, Stage
from judging.selectors.gradings import Planner, most_calls
from kinds.problems import BadInput, Problem, quoted


def judge_version(name: str, recipe: Recipe) -> JudgeVersion:
    version, _ = JudgeVersion.objects.get_or_create(
        name=name, digest=recipe.digest, defaults=asdict(recipe)
    )
    return version


def judge_named(name: str) -> JudgeVersion:
    if name not in settings.JUDGES:
        message = f"This server has no judge {quoted(name)}. It has: {', '.join(settings.JUDGES)}."
        raise BadInput(Problem(field="judge", message=message))
    return judge_version(name, settings.JUDGES[name].recipe)


def pin_judge(round: Round, judge: JudgeVersion) -> Grading:
    return round.gradings.create(
        version=1,
        test_set=live_test_set(round),
        judge=judge,
        live=True,
        stage=Stage.APPLIED,
        applied=timezone.now(),
        override_reason=round.override_reason,
    )


def queue_entry(grading: Grading, submission: Submission) -> Evaluation | None:
    """Its public evaluation, already scored if it asks the judge nothing."""
    planner = Planner(grading, Split.PUBLIC)
    if not planner.copies:
        return None
    evaluation = Evaluation(
        submission=submission,
        grading=grading,
        split=Split.PUBLIC,
        bulk=False,
        turn=grading.judge.live_turn,
        most_calls=planner.most_calls,
    )
    if (work := planner.plan(submission.answers)).needs:
        # A team's next entry goes one turn behind its last, so every other team gets in between.
        last_turn = max(_last_turn(grading.pk, submission.team_id), default=-1)
        evaluation.turn = max(evaluation.turn, last_turn + 1)
    else:
        evaluation.set_result(work.result({}))
    evaluation.save()
    return evaluation


@prepared
def _last_turn(grading_id: int, team_id: int) -> QuerySet[Evaluation, int]:
    earlier = Evaluation.objects.filter(grading=grading_id, submission__team=team_id, bulk=False)
    return earlier.values("grading").annotate(last=Max("turn")).values_list("last", flat=True)


def queue_finals(grading: Grading, finals_by_team: Iterable[list[UUID]]) -> None:
    calls = most_calls(grading.round, Split.PRIVATE)
    add_evaluations(
        grading,
        (
            Evaluation(
                submission_id=submission_id,
                grading=grading,
                split=Split.PRIVATE,
                bulk=True,
                turn=turn,
                most_calls=calls,
            )
            for finals in finals_by_team
            for turn, submission_id in enumerate(finals)
        ),
    )


def add_evaluations(grading: Grading, evaluations: Iterable[Evaluation]) -> None:
    """Leaves out those that exist. An insert would wait for the worker that is scoring one, and
    that worker may be waiting for a team that the caller has locked."""
    for batch in batched(evaluations):
        known = grading.evaluations.filter(submission__in=[one.submission_id for one in batch])
        existing = set(known.values_list("submission", "split"))
        new = [one for one in batch if (one.submission_id, one.split) not in existing]
        Evaluation.objects.bulk_create(new, ignore_conflicts=True)
