"""Announcements, and questions with their answers."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict, NotFound
from competition.models import Announcement, Question, Round
from competition.selectors.rounds import require_organizer, runs
from competition.services.record import record
from kinds.problems import Problems
from kinds.text import checked

MAX_TITLE = 150
MAX_POST = 10_000
MAX_QUESTION = 1000
MOST_UNANSWERED = 5


def announce(actor: User, round: Round, title: str, body: str) -> Announcement:
    require_organizer(actor, round)
    problems = Problems()
    title = checked(title, "title", MAX_TITLE, problems, required=True, one_line=True)
    body = checked(body, "body", MAX_POST, problems, required=True)
    problems.raise_any()
    record(round, actor, "Posted an announcement")
    return round.announcements.create(title=title, body=body)


@transaction.atomic
def ask(author: User, round: Round, text: str) -> Question:
    problems = Problems()
    text = checked(text, "text", MAX_QUESTION, problems, required=True)
    problems.raise_any()
    User.objects.select_for_update(no_key=True).get(pk=author.pk)
    if round.questions.filter(author=author, answered=None).count() >= MOST_UNANSWERED:
        message = f"You have {MOST_UNANSWERED} open questions. Wait for an answer, or withdraw one."
        raise Conflict("too_many_questions", message)
    return round.questions.create(author=author, text=text)


def answer(actor: User, round: Round, question_id: int, text: str) -> Question:
    require_organizer(actor, round)
    problems = Problems()
    text = checked(text, "answer", MAX_POST, problems, required=True)
    problems.raise_any()
    if not round.questions.filter(pk=question_id).update(answer=text, answered=timezone.now()):
        raise NotFound("question")
    record(round, actor, "Answered a question")
    return round.questions.get(pk=question_id)


def remove_question(actor: User, round: Round, question_id: int) -> None:
    removable = round.questions.filter(pk=question_id)
    if not (organizing := runs(actor, round)):
        removable = removable.filter(author=actor, answered=None)
    if not removable.delete()[0]:
        raise NotFound("question")
    if organizing:
        record(round, actor, "Removed a question")
