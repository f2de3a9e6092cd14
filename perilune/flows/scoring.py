from uuid import UUID

from competition.models import Split, Team
from judging.models import Evaluation, Stage
from judging.selectors.gradings import candidate_grading
from judging.services.rescoring import Rescorer
from leaderboard.services.standings import lock_owner, put_on_the_board
from perilune.flows import notices


def publish_score(evaluation: Evaluation) -> None:
    """Runs in the transaction that stored the score."""
    team = lock_owner(evaluation)
    put_on_the_board(evaluation, team)
    if evaluation.grading.live:
        if evaluation.split == Split.PUBLIC and not evaluation.bulk:
            notices.scored(team, evaluation.submission, evaluation.result)
        pass_to_the_candidate(team, evaluation.submission_id, evaluation.split, evaluation.bulk)


def pass_to_the_candidate(team: Team, submission_id: UUID, split: str, bulk: bool) -> None:
    """Has a version that is being rescored take this entry too. The team is locked.

    It waits for the live score, so that it inherits those verdicts and does not buy them again.
    """
    candidate = candidate_grading(team.round)
    if candidate is None or candidate.stage == Stage.CHECKING:
        return
    Rescorer(candidate, split, bulk=bulk).evaluate([submission_id])
    scored = candidate.evaluations.filter(
        submission=submission_id, split=split, scored__isnull=False
    )
    for evaluation in scored:
        put_on_the_board(evaluation, team)
