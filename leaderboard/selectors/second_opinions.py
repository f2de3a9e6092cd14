"""Where a second judge would order the prize contenders otherwise."""

from dataclasses import dataclass
from uuid import UUID

from competition.models import Round, Split
from judging.models import PENDING, Grading, Stage
from judging.selectors.gradings import required_grading
from leaderboard.selectors.boards import Board, Move

RUNNERS_UP = 3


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


def contending_finals(round: Round) -> list[UUID]:
    teams = [row.team_id for row in Board(round, Split.PRIVATE)[: len(round.prizes) + RUNNERS_UP]]
    finals = required_grading(round).evaluations.filter(
        split=Split.PRIVATE, submission__team__in=teams
    )
    return list(finals.values_list("submission", flat=True))


def second_opinion(round: Round) -> SecondOpinion | None:
    if (advisory := advisory_grading(round)) is None:
        return None
    judge = advisory.judge
    if advisory.evaluations.filter(PENDING).exists():
        return SecondOpinion(
            judge.model, False, judge.paused.advice if judge.paused else None, [], False
        )
    first, second = Board(round, Split.PRIVATE), Board(round, Split.PRIVATE, grading=advisory)
    theirs = {row.team_id: row for row in second}
    moves = [
        Move(row.team, row, theirs.get(row.team_id))
        for row in first[: len(round.prizes) + RUNNERS_UP]
    ]
    winners = [
        [
            row.team_id
            for row in board[: len(round.prizes) or 1]
            if row.result.points >= (board.prize_points or 0)
        ]
        for board in (first, second)
    ]
    return SecondOpinion(judge.model, True, None, moves, winners[0] != winners[1])
