"""Reading a board."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from competition.batches import BATCH
from competition.errors import NotAllowed
from competition.models import Final, MadeBy, Round, Split, State, Submission, Team
from competition.selectors.parts import baseline
from competition.selectors.rounds import Viewer, runs
from competition.selectors.teams import baseline_entries, counting, folded
from judging.models import Evaluation, Grading
from judging.selectors.checkups import true_rules_result
from judging.selectors.gradings import live_grading
from kinds.problems import Problems
from kinds.results import Result
from kinds.text import checked
from leaderboard.models import Lead, Standing
from leaderboard.rules import earns_a_prize, points_for_a_prize

TRUE_RULES_NAME = "The true rules"
MAX_SEARCH = 100
BEST_FIRST = ("-points", "-tiebreak", "submission__arrived", "pk")
RESULT = ("points", "possible", "tiebreak", "detail")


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
    verified: bool | None  # None unless the round is self-reported.

    @property
    def move(self) -> int | None:
        """Places gained from the public board to this one."""
        return self.public_rank and self.public_rank - self.rank


@dataclass(frozen=True)
class Baseline:
    name: str
    result: Result


@dataclass(frozen=True)
class Record:
    team: str
    submitted: datetime
    result: Result


class Board:
    """A sequence of rows that a paginator can count and slice.

    With `made_by`, it ranks each team's best entry of that kind. A search keeps the ranks.
    A frozen board stays frozen unless it is asked for `thawed`. A `trusted` one leaves out the rows
    that are self-reported and not verified.
    """

    def __init__(
        self,
        round: Round,
        split: str,
        made_by: str = "",
        search: str = "",
        *,
        thawed: bool = False,
        trusted: bool = False,
        grading: Grading | None = None,
    ) -> None:
        self.round = round
        self.split = split
        self.made_by = made_by
        self.search = search
        self.frozen = split == Split.PUBLIC and round.frozen and not thawed
        self.grading = grading or live_grading(round)
        self.version = self.grading.version if self.grading else None
        self.self_reported = round.scorer.self_reported
        self.standings = self._standings(split)
        if trusted and self.self_reported:
            self.standings = self.standings.exclude(evaluation__submission__verified=None)
        self._shown = (
            self.standings.filter(team__folded_name__contains=folded(search))
            if search
            else self.standings
        )

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: slice) -> list[Row]:
        # A template tries each attribute as a key first, and must not build a query for that.
        if not isinstance(places, slice):
            raise TypeError(places)
        return list(self._ranked(self._shown.values_list(*self._columns)[places], places.start))

    def __iter__(self) -> Iterator[Row]:
        return self._ranked(self._shown.values_list(*self._columns).iterator(BATCH))

    def unranked(self, team_ids: list[int] | None) -> Iterator[Row]:
        """These teams' rows, or everyone's."""
        standings = self.standings if team_ids is None else self.standings.filter(team__in=team_ids)
        return (self._row(0, row) for row in standings.order_by().values_list(*self._columns))

    @cached_property
    def baseline(self) -> Result | None:
        return baseline(self.round, self.split)

    @cached_property
    def baselines(self) -> list[Baseline]:
        """The rows that take no rank: "no rule", the true rules, and the organizers' entries."""
        scored = Evaluation.objects.filter(
            submission__in=baseline_entries(self.round), grading=self.grading, split=self.split
        )
        entered = scored.select_related("submission__team").order_by("-points", "pk")
        named = [
            (self.round.scorer.baseline_name, self.baseline),
            (TRUE_RULES_NAME, self.true_rules),
            *((one.submission.team.name, one.result) for one in entered),
        ]
        return [Baseline(name, result) for name, result in named if result]

    @cached_property
    def true_rules(self) -> Result | None:
        return true_rules_result(self.grading, self.split)

    @property
    def prize_points(self) -> int | None:
        if self.split == Split.PRIVATE and self.round.prizes and self.baseline:
            return points_for_a_prize(self.baseline, self.round.prize_margin)
        return None

    def can_win(self, row: Row) -> bool:
        """The margin is measured on the private board alone."""
        if row.verified is False:
            return False
        if self.split != Split.PRIVATE or self.baseline is None:
            return True
        return earns_a_prize(row.result, self.baseline, self.round.prize_margin)

    def earning(self, margin: Decimal) -> dict[int, UUID]:
        """The teams that beat the baseline by this margin, best first, each with its entry."""
        if self.baseline is None or self.grading is None:
            return {}
        least, earners = points_for_a_prize(self.baseline, margin), {}
        if self.self_reported:  # A team's best may be unverified, and its next one verified.
            scored = verified_scores(self.grading, self.split).filter(points__gte=least)
        else:
            best = self.standings.filter(points__gte=least).values("evaluation")
            scored = Evaluation.objects.filter(pk__in=best)
        in_order = scored.order_by(*BEST_FIRST[:-1], "submission__team")
        for team, entry, *result in in_order.values_list("submission__team", "submission", *RESULT):
            if team not in earners and earns_a_prize(Result(*result), self.baseline, margin):
                earners[team] = entry
        return earners

    def row_of(self, team: Team) -> Row | None:
        own = self.standings.filter(team=team).values_list(*self._columns, named=True).first()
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

    def ranks(self) -> dict[int, int]:
        """By team, in order."""
        return _ranks(self.standings)

    def history(self) -> list[Record]:
        """The entries that scored more than every earlier one."""
        leads = Lead.objects.filter(grading=self.grading, split=self.split).order_by(
            "arrived", "-points"
        )
        if self.frozen:
            leads = leads.filter(arrived__lt=self.round.freeze)
        records: list[Record] = []
        for team, arrived, *result in leads.values_list(
            *("evaluation__submission__team__name", "arrived", "points"),
            *("evaluation__possible", "evaluation__tiebreak", "evaluation__detail"),
        ):
            # An earlier entry that was scored later can have outdone a stored lead.
            if not records or result[0] > records[-1].result.points:
                records.append(Record(team, arrived, Result(*result)))
        return records

    @property
    def _columns(self) -> tuple[Any, ...]:
        entries: Any = "team__entries"
        if self.frozen:
            early = Submission.objects.filter(team=OuterRef("team"), arrived__lt=self.round.freeze)
            entries = Subquery(early.order_by().values("team").annotate(n=Count("pk")).values("n"))
        return (
            *("team", "team__name", entries, "arrived"),
            *("evaluation__submission__made_by", "evaluation__submission__ai_name"),
            "evaluation__submission__verified",
            *(
                "points",
                "evaluation__possible",
                "tiebreak",
                "evaluation__detail",
                "evaluation__parts",
            ),
        )

    @cached_property
    def _count(self) -> int:
        return self._shown.count()

    @cached_property
    def _public_ranks(self) -> dict[int, int]:
        return _ranks(self._standings(Split.PUBLIC)) if self.split == Split.PRIVATE else {}

    def _ranked(self, shown: Iterable[tuple[Any, ...]], ahead: int | None = 0) -> Iterator[Row]:
        if self.search:
            ranks = self.ranks()
            return (self._row(ranks[row[0]], row) for row in shown if row[0] in ranks)
        return (self._row(rank, row) for rank, row in enumerate(shown, (ahead or 0) + 1))

    def _standings(self, split: str) -> QuerySet[Standing]:
        return Standing.objects.filter(
            grading=self.grading, split=split, among=self.made_by, frozen=self.frozen
        )

    def _row(self, rank: int, values: tuple[Any, ...]) -> Row:
        team, name, entries, arrived, made_by, ai_name, verified, *result = values
        ranks = rank, self._public_ranks.get(team)
        trust = bool(verified) if self.self_reported else None
        return Row(*ranks, Result(*result), team, name, entries, arrived, made_by, ai_name, trust)


def counted(grading: Grading) -> QuerySet[Evaluation]:
    """The scores that can rank."""
    scored = grading.evaluations.filter(
        counting(grading.round, "submission__"), scored__isnull=False
    )
    return scored.exclude(split=Split.PRIVATE, submission__final=Final.NO)


def verified_scores(grading: Grading, split: str) -> QuerySet[Evaluation]:
    return counted(grading).filter(split=split).exclude(submission__verified=None)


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
    return Board(round, name, made_by, search, thawed=round.frozen and runs(viewer, round))


def _ranks(standings: QuerySet[Standing]) -> dict[int, int]:
    return {team: rank for rank, team in enumerate(standings.values_list("team", flat=True), 1)}
