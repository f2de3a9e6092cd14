"""Keeps the boards in step with the scores."""

from collections.abc import Iterator

from django.db.models import QuerySet

from competition.batches import BATCH, batched
from competition.models import Final, Round, Split, Team
from competition.selectors.teams import counting
from judging.models import Evaluation, Grading
from leaderboard.models import Lead, Standing


def lock_owner(scored: Evaluation) -> Team:
    """Its team, which a merge can change. Its grading and round are read again under the lock."""
    # The lock keeps two workers from each missing the score that the other is storing.
    owner = Team.objects.select_for_update(no_key=True, of=["self"]).filter(
        submissions=scored.submission_id
    )
    team = owner.first() or owner.get()  # The first look finds nothing if it waited for a merge.
    scored.grading = Grading.objects.select_related("round").get(pk=scored.grading_id)
    team.round = scored.grading.round
    return team


def put_on_the_board(scored: Evaluation, team: Team) -> None:
    """Runs in the transaction that stored the score, with the team locked."""
    grading = scored.grading
    _refresh(grading, team)
    if not _counted(grading).filter(pk=scored.pk).exists():
        return
    lead = {"grading": grading, "split": scored.split}
    arrived = scored.submission.arrived
    if not Lead.objects.filter(arrived__lte=arrived, points__gte=scored.points, **lead).exists():
        Lead.objects.create(evaluation=scored, points=scored.points, arrived=arrived, **lead)


def merge_standings(kept: Team, emptied: Team) -> None:
    gradings = list(kept.round.gradings.filter(pk__in=emptied.standings.values("grading")))
    emptied.standings.all().delete()
    for grading in gradings:
        _refresh(grading, kept)


def rebuild_boards(grading: Grading) -> None:
    """After a change to what counts. The caller has locked the round and its teams."""
    grading.standings.all().delete()
    for batch in batched(_standings(grading, _counted(grading))):
        Standing.objects.bulk_create(batch)
    Lead.objects.filter(grading=grading).delete()
    Lead.objects.bulk_create(_leads(grading), batch_size=BATCH)


def _counted(grading: Grading) -> QuerySet[Evaluation]:
    scored = grading.evaluations.filter(
        counting(grading.round, "submission__"), scored__isnull=False
    )
    return scored.exclude(split=Split.PRIVATE, submission__final=Final.NO)


def _refresh(grading: Grading, team: Team) -> None:
    Standing.objects.bulk_create(
        _standings(grading, _counted(grading).filter(submission__team=team)),
        update_conflicts=True,
        unique_fields=["grading", "split", "among", "frozen", "team"],
        update_fields=["evaluation", "points", "tiebreak", "arrived"],
    )


def _standings(grading: Grading, scored: QuerySet[Evaluation]) -> list[Standing]:
    """Each team's best entry of all, of each way of making one, and from before a freeze."""
    round: Round = grading.round
    best_first = scored.order_by("-points", "-tiebreak", "submission__arrived", "pk").values_list(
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


def _leads(grading: Grading) -> Iterator[Lead]:
    most: dict[str, int] = {}
    in_order = _counted(grading).order_by("submission__arrived", "-points")
    for pk, split, points, arrived in in_order.values_list(
        "pk", "split", "points", "submission__arrived"
    ):
        if points > most.get(split, -1):
            most[split] = points
            yield Lead(
                grading=grading, split=split, evaluation_id=pk, points=points, arrived=arrived
            )
