from competition.models import Split
from judging.models import Evaluation
from leaderboard.services import put_on_the_board
from perilune.flows import notices


def publish_score(evaluation: Evaluation) -> None:
    """Runs in the transaction that stored the score."""
    team = put_on_the_board(evaluation)
    if evaluation.split == Split.PUBLIC:
        team.round = evaluation.grading.round
        notices.scored(team, evaluation.submission, evaluation.result)
