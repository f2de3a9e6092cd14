from django.db.models import Q, QuerySet

from competition.models import Question, Round
from competition.selectors.rounds import Viewer, runs


def visible_questions(viewer: Viewer, round: Round) -> QuerySet[Question]:
    if runs(viewer, round):
        return round.questions.all()
    own = Q(author=viewer.pk) if viewer.pk else Q()
    return round.questions.filter(Q(answered__isnull=False) | own)
