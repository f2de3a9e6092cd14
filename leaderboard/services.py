from competition.models import Round, Split, Team
from judging.models import Evaluation
from leaderboard.models import Award, Lead, Standing
from leaderboard.selectors.boards import Board


def put_on_the_board(scored: Evaluation) -> Team:
    """Runs in the transaction that stored the score. Gives the team, which a merge can change."""
    # The lock keeps two workers from each missing the score that the other is storing.
    owner = Team.objects.select_for_update(no_key=True, of=["self"]).filter(
        submissions=scored.submission_id
    )
    team = owner.first() or owner.get()  # The first look finds nothing if it waited for a merge.
    _refresh_standings(team, scored.grading_id, scored.split)
    arrived = scored.submission.arrived
    leads = Lead.objects.filter(grading=scored.grading_id, split=scored.split)
    if not leads.filter(arrived__lte=arrived, points__gte=scored.points).exists():
        Lead.objects.create(
            grading_id=scored.grading_id,
            split=scored.split,
            evaluation=scored,
            points=scored.points,
            arrived=arrived,
        )
    return team


def merge_standings(kept: Team, emptied: Team) -> None:
    boards = set(emptied.standings.values_list("grading", "split"))
    emptied.standings.all().delete()
    for grading_id, split in boards:
        _refresh_standings(kept, grading_id, split)


def _refresh_standings(team: Team, grading_id: int, split: str) -> None:
    """The team's best entry of all, and its best of each way of making one."""
    best_first = (
        Evaluation.objects.filter(
            submission__team=team, scored__isnull=False, grading=grading_id, split=split
        )
        .order_by("-points", "-tiebreak", "submission__arrived", "pk")
        .values_list("submission__made_by", "pk", "points", "tiebreak", "submission__arrived")
    )
    best: dict[str, Standing] = {}
    for made_by, evaluation_id, points, tiebreak, arrived in best_first:
        for among in {"", made_by} - best.keys():
            best[among] = Standing(
                grading_id=grading_id,
                split=split,
                among=among,
                team=team,
                evaluation_id=evaluation_id,
                points=points,
                tiebreak=tiebreak,
                arrived=arrived,
            )
    Standing.objects.bulk_create(
        best.values(),
        update_conflicts=True,
        unique_fields=["grading", "split", "among", "team"],
        update_fields=["evaluation", "points", "tiebreak", "arrived"],
    )


def create_awards(round: Round) -> None:
    board = Board(round, Split.PRIVATE)
    if board.prize_points is None:
        return
    winners = board.standings.filter(points__gte=board.prize_points).select_related("evaluation")
    Award.objects.bulk_create(
        Award(
            round=round,
            place=place,
            team_id=standing.team_id,
            submission_id=standing.evaluation.submission_id,
            amount=round.amounts[place - 1],
            currency=round.currency,
        )
        for place, standing in enumerate(winners[: len(round.prizes)], start=1)
    )
