from django.db import transaction

from accounts.models import User
from competition.models import Announcement, Question, Round
from competition.services import news
from perilune.flows import notices


@transaction.atomic
def announce(actor: User, round: Round, title: str, body: str) -> Announcement:
    announcement = news.announce(actor, round, title, body)
    notices.announced(announcement)
    return announcement


@transaction.atomic
def ask(author: User, round: Round, text: str) -> Question:
    question = news.ask(author, round, text)
    notices.asked(question)
    return question


@transaction.atomic
def answer(actor: User, round: Round, question_id: int, text: str) -> Question:
    question = news.answer(actor, round, question_id, text)
    notices.answered(question)
    return question
