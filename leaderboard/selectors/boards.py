"""Reading a board."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from competition.errors import NotAllowed
from competition.models import Round, Split, State, Team
from competition.selectors.rounds import Viewer, runs
from judging.selectors.gradings import baseline, live_grading
from kinds.problems import BadInput, Problem
from kinds.results import Result
from leaderboard.models import Standing
from leaderboard.rules import points_for_a_prize

BASELINE_NAME = "No rule everywhere"
_COLUMNS = (
    *("team", "team__name", "team__entries", "arrived"),
    *("points", "evaluation__possible", "tiebreak", "evaluation__detail"),
)


@dataclass(frozen=True)
class Row:
    rank: int
    team_id: int
    team: str
    entries: int
    submitted: datetime
    result: Result


class Board:
    """A sequence of rows that a paginator can count and slice."""

    def __init__(self, round: Round, split: str) -> None:
        self.round = round
        self.split = split
        self.grading = live_grading(round)
        self.standings: QuerySet[Standing] = (
            self.grading.standings.filter(split=split) if self.grading else Standing.objects.none()
        )

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: slice) -> list[Row]:
        values = self.standings.values_list(*_COLUMNS)[places]
        return [_row(rank, row) for rank, row in enumerate(values, (places.start or 0) + 1)]

    def __iter__(self) -> Iterator[Row]:
        values = self.standings.values_list(*_COLUMNS)
        return (_row(rank, row) for rank, row in enumerate(values, 1))

    @cached_property
    def _count(self) -> int:
        return self.standings.count()

    @cached_property
    def baseline(self) -> Result | None:
        return baseline(self.round, self.split)

    @property
    def prize_points(self) -> int | None:
        if self.split == Split.PRIVATE and self.round.prizes and self.baseline:
            return points_for_a_prize(self.baseline, self.round.prize_margin)
        return None

    def row_of(self, team: Team) -> Row | None:
        own = self.standings.filter(team=team).values_list(*_COLUMNS, named=True).first()
        if own is None:
            return None
        level = Q(points=own.points, tiebreak=own.tiebreak)
        ahead = self.standings.filter(
            Q(points__gt=own.points)
            | Q(points=own.points, tiebreak__gt=own.tiebreak)
            | level & Q(arrived__lt=own.arrived)
            | level & Q(arrived=own.arrived, team__lt=team.pk)
        )
        return _row(ahead.count() + 1, own)


def sees_private_scores(viewer: Viewer, round: Round) -> bool:
    return round.state == State.FINAL or runs(viewer, round)


def visible_board(viewer: Viewer, round: Round, name: str) -> Board:
    if name not in Split.values:
        raise BadInput(Problem(field="board", message='Choose "public" or "private".'))
    if name == Split.PRIVATE and not sees_private_scores(viewer, round):
        raise NotAllowed("not_final", "The private board is published when the round is final.")
    return Board(round, name)


def _row(rank: int, values: tuple[Any, ...]) -> Row:
    team_id, team, entries, arrived, *result = values
    return Row(rank, team_id, team, entries, arrived, Result(*result))
