"""How much of a round's budget is used, promised and kept for the finals."""

from django.db.models import Sum
from django.db.models.functions import Least

from competition.models import Round, Split, State
from judging.models import Evaluation, Spend
from judging.selectors.gradings import most_calls


def finals_calls(round: Round) -> int:
    """The most that the finals of the teams so far can cost."""
    finals = round.teams.aggregate(count=Sum(Least("entries", round.final_picks)))["count"]
    return int(finals or 0) * most_calls(round, Split.PRIVATE)


def reserve(round: Round, spend: Spend) -> int:
    # After the close, the finals cannot start until the last live entries are scored.
    if round.state != State.OPEN:
        return 0
    # Half at most, or a crowd of empty entries could stop all live judging.
    return min(finals_calls(round), spend.budget // 2)


def promised(round: Round) -> int:
    """The most that the evaluations in hand can still take. They may share some of it."""
    in_hand = Evaluation.objects.filter(grading__round=round, lease__isnull=False)
    return int(in_hand.aggregate(calls=Sum("calls_left"))["calls"] or 0)


def fits(round: Round, spend: Spend, calls: int) -> bool:
    left = spend.budget - spend.calls - calls
    return left >= spend.budget // 2 or left >= reserve(round, spend)
