from competition.models import Round, Split, Team
from judging.models import Evaluation
from leaderboard.models import Award, Standing
from leaderboard.selectors.boards import Board


def refresh_standing(scored: Evaluation) -> None:
    """Puts the team's best evaluation on the board. Runs in the transaction that stored a score."""
    # The lock keeps two workers from each missing the score that the other is storing.
    team = Team.objects.select_for_update(no_key=True).get(pk=scored.submission.team_id)
    board = {"grading_id": scored.grading_id, "split": scored.split}
    best_id, points, tiebreak, arrived = (
        Evaluation.objects.filter(submission__team=team, scored__isnull=False, **board)
        .order_by("-points", "-tiebreak", "submission__arrived", "pk")
        .values_list("pk", "points", "tiebreak", "submission__arrived")[0]
    )
    standing = Standing(
        team=team, evaluation_id=best_id, points=points, tiebreak=tiebreak, arrived=arrived, **board
    )
    Standing.objects.bulk_create(
        [standing],
        update_conflicts=True,
        unique_fields=["grading", "split", "team"],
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
