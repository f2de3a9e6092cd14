"""Has another judge score the prize contenders' finals. It advises, and changes no result."""

from dataclasses import asdict

from django.conf import settings
from django.db import transaction

from accounts.models import User
from competition.errors import Conflict
from competition.models import Round, Split, State
from competition.selectors.rounds import require_judge
from competition.services.record import record
from competition.services.rounds import lock_round, lock_teams, locked_by
from judging.models import Grading, Spend, Stage
from judging.selectors.budgets import fits
from judging.selectors.gradings import required_grading
from judging.selectors.queue import pending
from judging.services.checks import check_fit
from judging.services.gradings import judge_named
from judging.services.rescoring import Rescorer, drop_unscored
from judging.services.versions import move_on
from kinds.problems import Problem
from leaderboard.selectors.second_opinions import advisory_grading, unjudged_finals
from leaderboard.services.standings import rebuild_boards


@transaction.atomic
def ask_second_judge(actor: User, round: Round, judge: str) -> Round:
    """Also tries again after a problem. The sweep has a worker take it from here."""
    round = locked_by(actor, round)
    require_judge(round)
    chosen = judge_named(judge)
    if not round.finals_fixed or round.state == State.VOID or pending(round).exists():
        raise Conflict("judging_pending", "A second judge is asked once the finals are judged.")
    if chosen.digest == required_grading(round).judge.digest:
        raise Conflict("same_judge", "That is the judge whose verdicts stand. Name another.")
    round.second_judge = judge
    round.save()
    record(round, actor, f'Asked the judge "{judge}" for a second opinion')
    _advisory(round)
    round.gradings.filter(stage=Stage.ADVISORY).update(problems=[], calls=None)
    return round


def advise(round_id: int) -> None:
    """Queues the contenders' finals that the second judge has not seen."""
    with transaction.atomic():
        round = lock_round(Round.objects.get(pk=round_id), entries_go_on=True)
        if round.second_judge not in settings.JUDGES:
            return
        advisory = _advisory(round)
    problems = []
    if advisory.judge.digest == required_grading(round).judge.digest:
        problems = [Problem(message="It is the judge whose verdicts stand. Name another.")]
    elif advisory.calls is None:
        problems = check_fit(round, advisory.test_set, advisory.judge).in_the_way("")
    with transaction.atomic():
        advisory.round = round = lock_round(round)
        lock_teams(round)
        if advisory == advisory_grading(round):
            advisory.problems = [asdict(one) for one in problems or _queue(advisory)]
            advisory.save(update_fields=["problems", "calls"])


def _queue(advisory: Grading) -> list[Problem]:
    round = advisory.round
    calls = Rescorer(advisory, Split.PRIVATE).evaluate(unjudged_finals(advisory))
    # Work that waits for the budget holds up all of a round's work, which advice must not.
    if calls and not fits(round, Spend.objects.get(round=round), calls):
        drop_unscored(advisory)
        return [Problem(message=f"It takes {calls:,} calls. Raise the budget, and ask again.")]
    advisory.calls = (advisory.calls or 0) + calls
    rebuild_boards(advisory)
    return []


def _advisory(round: Round) -> Grading:
    live, judge = required_grading(round), judge_named(round.second_judge)
    if (advisory := advisory_grading(round)) and advisory.judge == judge:
        return advisory
    for stale in round.gradings.filter(stage=Stage.ADVISORY):
        move_on(stale, Stage.DISCARDED)
        drop_unscored(stale)
    return round.gradings.create(
        test_set=live.test_set, judge=judge, live=False, stage=Stage.ADVISORY, replaced=live
    )
