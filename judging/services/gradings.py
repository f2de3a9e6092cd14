"""Pins a round to its judge, and writes the rows that stand for work."""

from collections.abc import Iterable
from dataclasses import asdict
from uuid import UUID

from django.db.models import Max
from django.utils import timezone

from competition.models import Round, Split, Submission
from competition.selectors.test_sets import live_test_set
from judging.judges.specs import Recipe
from judging.models import Evaluation, Grading, JudgeVersion, Stage
from judging.selectors.gradings import Planner, most_calls


def judge_version(name: str, recipe: Recipe) -> JudgeVersion:
    version, _ = JudgeVersion.objects.get_or_create(
        name=name, digest=recipe.digest, defaults=asdict(recipe)
    )
    return version


def pin_judge(round: Round, recipe: Recipe) -> Grading:
    return round.gradings.create(
        version=1,
        test_set=live_test_set(round),
        judge=judge_version(round.judge_name, recipe),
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
        earlier = grading.evaluations.filter(submission__team=submission.team_id, bulk=False)
        last_turn = earlier.aggregate(turn=Max("turn"))["turn"]
        evaluation.turn = max(evaluation.turn, -1 if last_turn is None else last_turn + 1)
    else:
        evaluation.set_result(work.result({}))
    evaluation.save()
    return evaluation


def queue_finals(grading: Grading, finals_by_team: Iterable[list[UUID]]) -> None:
    calls = most_calls(grading.round, Split.PRIVATE)
    Evaluation.objects.bulk_create(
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
        batch_size=1000,
        ignore_conflicts=True,
    )
