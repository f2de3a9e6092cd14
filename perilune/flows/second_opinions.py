"""Has another judge score the prize contenders' finals. It advises, and changes no result."""

from django.conf import settings
from django.db import transaction
from django.db.models import F

from accounts.models import User
from competition.errors import Conflict
from competition.models import Round, State
from competition.services.record import record
from competition.services.rounds import lock_round, lock_teams, locked_by
from judging.models import Grading, JudgeVersion, Stage
from judging.selectors.gradings import required_grading
from judging.selectors.queue import pending
from judging.services.rescoring import drop_unscored
from judging.services.versions import move_on
from leaderboard.selectors.second_opinions import advisory_grading
from perilune.flows import tasks
from perilune.flows.results import judge_the_contenders
from perilune.flows.versions import judge_named


@transaction.atomic
def ask_second_judge(actor: User, round: Round, judge: str) -> Round:
    round = locked_by(actor, round)
    chosen = judge_named(judge)
    if not round.finals_fixed or round.state == State.VOID or pending(round).exists():
        raise Conflict("judging_pending", "A second judge is asked once the finals are judged.")
    if chosen.digest == required_grading(round).judge.digest:
        raise Conflict("same_judge", "That is the judge whose verdicts stand. Name another.")
    round.second_judge = judge
    round.save()
    record(round, actor, f'Asked the judge "{judge}" for a second opinion')
    _start(round, chosen)
    return round


def seek_second_opinions() -> None:
    """For rounds that name a second judge, once their finals are judged under the live version."""
    asked = Grading.objects.filter(
        stage=Stage.ADVISORY, replaced__live=True, judge__name=F("round__second_judge")
    )
    due = Round.objects.filter(second_judge__in=settings.JUDGES, finals_fixed__isnull=False)
    for round in due.exclude(pk__in=asked.values("round")).exclude(stored_state=State.VOID):
        if not pending(round).exists():
            with transaction.atomic():
                _start(lock_round(round), judge_named(round.second_judge))


def _start(round: Round, judge: JudgeVersion) -> None:
    lock_teams(round)
    live, advisory = required_grading(round), advisory_grading(round)
    if advisory is None or advisory.judge != judge:
        for stale in round.gradings.filter(stage=Stage.ADVISORY):
            move_on(stale, Stage.DISCARDED)
            drop_unscored(stale)
        advisory = round.gradings.create(
            test_set=live.test_set, judge=judge, live=False, stage=Stage.ADVISORY, replaced=live
        )
    judge_the_contenders(advisory)
    tasks.wake(tasks.judge, judge.pk)
