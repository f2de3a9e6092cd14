from datetime import datetime

from django.db import transaction

from accounts.models import User
from competition.entries import Entry
from competition.models import Submission, Team
from competition.services.submissions import accept_submission
from judging.selectors.gradings import live_grading
from judging.services.gradings import queue_entry
from leaderboard.services import refresh_standing
from perilune.flows import tasks


@transaction.atomic
def submit(
    *, team: Team, author: User, entry: Entry, arrived: datetime, idempotency_key: str = ""
) -> Submission:
    submission, new = accept_submission(
        team=team, author=author, entry=entry, arrived=arrived, idempotency_key=idempotency_key
    )
    if new and (grading := live_grading(submission.team.round)):
        evaluation = queue_entry(grading, submission)
        if evaluation and evaluation.scored:
            refresh_standing(evaluation)
        elif evaluation:
            tasks.wake(tasks.judge, grading.judge_id)
    return submission
