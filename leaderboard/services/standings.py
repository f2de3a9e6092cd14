"""Keeps the boards in step with the scores."""

from typing import Any
from uuid import UUID

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, RowRange, Value, Window
from django.db.models.functions import Coalesce, RowNumber

from accounts.prepared import prepared
from competition.batches import BATCH, batched
from competition.models import Round, Split, Team
from judging.models import Evaluation, Grading
from judging.selectors.gradings import grading_as_it_is
from leaderboard.models import Lead, Standing
from leaderboard.selectors.boards import BEST_FIRST, counted


def lock_owner(scored: Evaluation) -> Team:
    """Its team, which a merge can change. Its grading and round are read again under the lock."""
    # The lock keeps two workers from each missing the score that the other is storing.
    # The first look finds nothing if it waited for a merge.
    [team] = _locked_owner(scored.submission_id) or _locked_owner(scored.submission_id)
    scored.grading = grading_as_it_is(scored.grading_id)
    team.round = scored.grading.round
    return team


@prepared
def _locked_owner(submission_id: UUID) -> QuerySet[Team]:
    teams = Team.objects.select_for_update(no_key=True, of=["self"])
    return teams.filter(submissions=submission_id)


def put_on_the_board(scored: Evaluation, team: Team) -> None:
    """Runs in the transaction that stored the score, with the team locked."""
    _refresh(scored.grading, team)
    _add_leads(scored.grading, _unmatched(scored.grading).filter(pk=scored.pk))


def merge_standings(kept: Team, emptied: Team) -> None:
    gradings = list(kept.round.gradings.filter(pk__in=emptied.standings.values("grading")))
    emptied.standings.all().delete()
    for grading in gradings:
        _refresh(grading, kept)


def rebuild_boards(grading: Grading) -> None:
    """After a change to what counts. The caller has locked the round and its teams."""
    grading.standings.all().delete()
    for batch in batched(_standings(grading, _best_of_each_kind(grading))):
        Standing.objects.bulk_create(batch)
    _rebuild_leads(grading)


def rebuild_team(grading: Grading, team: Team) -> None:
    """As `rebuild_boards`, when the change is to this team's entries alone."""
    grading.standings.filter(team=team).delete()
    _refresh(grading, team)
    if Lead.objects.filter(grading=grading, evaluation__submission__team=team).exists():
        _rebuild_leads(grading)
    else:
        _add_leads(grading, _unmatched(grading).filter(submission__team=team))


def _refresh(grading: Grading, team: Team) -> None:
    Standing.objects.bulk_create(
        _standings(grading, counted(grading).filter(submission__team=team)),
        update_conflicts=True,
        unique_fields=["grading", "split", "among", "frozen", "team"],
        update_fields=["evaluation", "points", "tiebreak", "arrived"],
    )


def _standings(grading: Grading, scored: QuerySet[Evaluation]) -> list[Standing]:
    """Each team's best entry of all, of each way of making one, and from before a freeze."""
    round: Round = grading.round
    best_first = scored.order_by(*BEST_FIRST).values_list(
        *("submission__team", "split", "submission__made_by"),
        *("pk", "points", "tiebreak", "submission__arrived"),
    )
    best: dict[tuple[int, str, str, bool], Standing] = {}
    for team, split, made_by, evaluation, points, tiebreak, arrived in best_first:
        early = split == Split.PUBLIC and round.freeze is not None and arrived < round.freeze
        for board in ((among, frozen) for among in {"", made_by} for frozen in {False, early}):
            if (key := (team, split, *board)) not in best:
                best[key] = Standing(
                    grading=grading,
                    split=split,
                    among=board[0],
                    frozen=board[1],
                    team_id=team,
                    evaluation_id=evaluation,
                    points=points,
                    tiebreak=tiebreak,
                    arrived=arrived,
                )
    return list(best.values())


def _best_of_each_kind(grading: Grading) -> QuerySet[Evaluation]:
    """The few entries of each team that `_standings` can choose, so that it need not read all."""
    kind: list[Any] = ["submission__team", "split", "submission__made_by"]
    if grading.round.freeze:
        kind.append(Q(submission__arrived__lt=grading.round.freeze))
    return counted(grading).alias(place=Window(RowNumber(), kind, BEST_FIRST)).filter(place=1)


def _unmatched(grading: Grading) -> QuerySet[Evaluation]:
    as_good = Lead.objects.filter(
        grading=grading,
        split=OuterRef("split"),
        arrived__lte=OuterRef("submission__arrived"),
        points__gte=OuterRef("points"),
    )
    return counted(grading).filter(~Exists(as_good))


def _rebuild_leads(grading: Grading) -> None:
    Lead.objects.filter(grading=grading).delete()
    in_order = ("submission__arrived", "-points")
    most_before = Window(Max("points"), "split", in_order, RowRange(end=-1))
    scored = counted(grading).annotate(before=Coalesce(most_before, Value(-1)))
    _add_leads(grading, scored.filter(points__gt=F("before")))


def _add_leads(grading: Grading, scored: QuerySet[Evaluation]) -> None:
    rows = scored.values_list("pk", "split", "points", "submission__arrived")
    Lead.objects.bulk_create(
        (
            Lead(grading=grading, split=split, evaluation_id=pk, points=points, arrived=arrived)
            for pk, split, points, arrived in rows
        ),
        batch_size=BATCH,
    )
