"""Where a second judge would order the prize contenders otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from competition.models import Round, Split, State
from judging.models import PENDING, Grading, Stage
from judging.selectors.gradings import required_grading
from judging.selectors.queue import pending
from kinds.problems import Problem
from leaderboard.selectors.boards import Board
from leaderboard.selectors.moves import Move

RUNNERS_UP = 3
SETTLED_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class SecondOpinion:
    model: str
    done: bool
    waiting_reason: str | None
    moves: list[Move]
    # Whether it would put other teams, or the same in another order, in the prize places.
    differs: bool


def advisory_grading(round: Round) -> Grading | None:
    found = round.gradings.filter(stage=Stage.ADVISORY, replaced__live=True)
    return found.select_related("judge").first()


def unjudged_finals(advisory: Grading) -> list[UUID]:
    """The contenders' finals that it has no evaluation for."""
    round = advisory.round
    teams = [row.team_id for row in Board(round, Split.PRIVATE)[: _contenders(round)]]
    finals = required_grading(round).evaluations.filter(
        split=Split.PRIVATE, submission__team__in=teams
    )
    unseen = finals.exclude(submission__in=advisory.evaluations.values("submission"))
    return list(unseen.values_list("submission", flat=True))


def rounds_to_advise() -> Iterator[int]:
    named = Round.objects.filter(second_judge__in=settings.JUDGES, finals_fixed__isnull=False)
    for round in named.exclude(stored_state=State.VOID).defer("overview"):
        advisory = advisory_grading(round)
        if advisory and advisory.judge.name == round.second_judge:
            # Whatever changes a final ranking starts the days for appeals again.
            settled = round.appeals_end and round.appeals_end < timezone.now() - SETTLED_AFTER
            if advisory.problems or (
                advisory.calls is not None and (settled or not unjudged_finals(advisory))
            ):
                continue
        if not pending(round).exists():
            yield round.pk


def _contenders(round: Round) -> int:
    return len(round.prizes) + RUNNERS_UP


def second_opinion(round: Round) -> SecondOpinion | None:
    if (advisory := advisory_grading(round)) is None:
        return None
    judge = advisory.judge
    if advisory.problems:
        return SecondOpinion(judge.model, False, str(Problem(**advisory.problems[0])), [], False)
    if (
        advisory.calls is None
        or advisory.evaluations.filter(PENDING).exists()
        or unjudged_finals(advisory)
    ):
        return SecondOpinion(
            judge.model, False, judge.paused.advice if judge.paused else None, [], False
        )
    first, second = Board(round, Split.PRIVATE), Board(round, Split.PRIVATE, grading=advisory)
    theirs = {row.team_id: row for row in second}
    moves = [Move(row.team, row, theirs.get(row.team_id)) for row in first[: _contenders(round)]]
    winners = [
        [
            row.team_id
            for row in board[: len(round.prizes) or 1]
            if row.result.points >= (board.prize_points or 0)
        ]
        for board in (first, second)
    ]
    return SecondOpinion(judge.model, True, None, moves, winners[0] != winners[1])
