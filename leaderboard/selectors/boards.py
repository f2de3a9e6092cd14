"""Reading a board."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from competition.errors import NotAllowed
from competition.models import MadeBy, Round, Split, State, Team
from competition.selectors.rounds import Viewer, runs
from competition.selectors.teams import folded
from judging.selectors.gradings import baseline, live_grading
from kinds.problems import Problems
from kinds.results import Result
from kinds.text import checked
from leaderboard.models import Lead, Standing
from leaderboard.rules import points_for_a_prize

BASELINE_NAME = "No rule everywhere"
MAX_SEARCH = 100
_COLUMNS = (
    *("team", "team__name", "team__entries", "arrived"),
    *("evaluation__submission__made_by", "evaluation__submission__ai_name"),
    *("points", "evaluation__possible", "tiebreak", "evaluation__detail"),
)


@dataclass(frozen=True)
class Row:
    rank: int
    public_rank: int | None
    result: Result
    team_id: int
    team: str
    entries: int
    submitted: datetime
    made_by: str
    ai_name: str

    @property
    def move(self) -> int | None:
        """Places gained from the public board to this one."""
        return self.public_rank and self.public_rank - self.rank


@dataclass(frozen=True)
class Record:
    team: str
    submitted: datetime
    result: Result


class Board:
    """A sequence of rows that a paginator can count and slice.

    With `made_by`, it ranks each team's best entry of that kind. A search keeps the ranks.
    """

    def __init__(self, round: Round, split: str, made_by: str = "", search: str = "") -> None:
        self.round = round
        self.split = split
        self.made_by = made_by
        self.search = search
        self._grading = live_grading(round)
        self.standings = self._standings(split)
        self._shown = (
            self.standings.filter(team__folded_name__contains=folded(search))
            if search
            else self.standings
        )

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: slice) -> list[Row]:
        shown = self._shown.values_list(*_COLUMNS)[places]
        if self.search:
            ranks = _ranks(self.standings)
            return [self._row(ranks[row[0]], row) for row in shown if row[0] in ranks]
        return [self._row(rank, row) for rank, row in enumerate(shown, (places.start or 0) + 1)]

    def __iter__(self) -> Iterator[Row]:
        return iter(self[:])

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
        return self._row(ahead.count() + 1, own)

    def history(self) -> list[Record]:
        """The entries that scored more than every earlier one."""
        leads = Lead.objects.filter(grading=self._grading, split=self.split).order_by(
            "arrived", "-points"
        )
        records: list[Record] = []
        for team, arrived, *result in leads.values_list(
            *("evaluation__submission__team__name", "arrived", "points"),
            *("evaluation__possible", "evaluation__tiebreak", "evaluation__detail"),
        ):
            # An earlier entry that was scored later can have outdone a stored lead.
            if not records or result[0] > records[-1].result.points:
                records.append(Record(team, arrived, Result(*result)))
        return records

    @cached_property
    def _count(self) -> int:
        return self._shown.count()

    @cached_property
    def _public_ranks(self) -> dict[int, int]:
        return _ranks(self._standings(Split.PUBLIC)) if self.split == Split.PRIVATE else {}

    def _standings(self, split: str) -> QuerySet[Standing]:
        return Standing.objects.filter(grading=self._grading, split=split, among=self.made_by)

    def _row(self, rank: int, values: tuple[Any, ...]) -> Row:
        return Row(rank, self._public_ranks.get(values[0]), Result(*values[6:]), *values[:6])


def current_split(round: Round) -> str:
    """The board that matters now."""
    return Split.PRIVATE if round.state == State.FINAL else Split.PUBLIC


def sees_private_scores(viewer: Viewer, round: Round) -> bool:
    return round.state == State.FINAL or runs(viewer, round)


def visible_board(
    viewer: Viewer, round: Round, name: str, made_by: str = "", search: str = ""
) -> Board:
    problems = Problems()
    if name not in Split.values:
        problems.add('Choose "public" or "private".', field="board")
    if made_by not in ("", *MadeBy.values):
        problems.add(f"Choose one of: {', '.join(MadeBy.values)}.", field="made_by")
    search = checked(search, "search", MAX_SEARCH, problems)
    problems.raise_any()
    if name == Split.PRIVATE and not sees_private_scores(viewer, round):
        raise NotAllowed("not_final", "The private board is published when the round is final.")
    return Board(round, name, made_by, search)


def _ranks(standings: QuerySet[Standing]) -> dict[int, int]:
    return {team: rank for rank, team in enumerate(standings.values_list("team", flat=True), 1)}
