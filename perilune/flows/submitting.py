from datetime import datetime

from django.db import transaction

from accounts.models import User
from competition.entries import Entry
from competition.models import Round, Split, Submission
from competition.services.submissions import accept_submission
from judging.models import Trial
from judging.selectors.gradings import required_grading
from judging.services.gradings import queue_entry
from judging.services.playground import add_trial
from perilune.flows import notices, tasks
from perilune.flows.scoring import pass_to_the_candidate, publish_score


@transaction.atomic
def submit(
    *, round: Round, author: User, entry: Entry, arrived: datetime, idempotency_key: str = ""
) -> Submission:
    submission, new = accept_submission(
        round=round, author=author, entry=entry, arrived=arrived, idempotency_key=idempotency_key
    )
    if new:
        have_scored(submission)
    return submission


def have_scored(submission: Submission) -> None:
    team = submission.team
    grading = required_grading(team.round)
    evaluation = queue_entry(grading, submission)
    if evaluation is None:
        notices.scored(team, submission, None)
        pass_to_the_candidate(team, submission.pk, Split.PUBLIC, bulk=False)
    elif evaluation.scored:
        publish_score(evaluation)
    else:
        tasks.wake_for_an_entry(grading.judge_id)


@transaction.atomic
def try_description(round: Round, user: User, description: str, text: str) -> Trial:
    trial = add_trial(round, user, description, text)
    tasks.wake(tasks.try_out)
    return trial
