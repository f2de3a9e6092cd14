from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from competition.models import Round
from judging.judges.base import Usage
from judging.judges.specs import JudgeSettings
from judging.models import Spend
from judging.selectors.budgets import fits, promised

LOOK_AGAIN = timedelta(seconds=5)
MAX_MODELS_NOTED = 20


def set_budget(round: Round, calls: int) -> None:
    Spend.objects.update_or_create(round=round, defaults={"budget": calls, "held_until": None})


@transaction.atomic(savepoint=False)
def admit(round: Round, calls: int) -> bool:
    """Whether the round's next evaluation fits its budget. If not, all of its work waits."""
    spend = Spend.objects.select_for_update().get(round=round)
    short = bool(calls) and not fits(round, spend, calls)
    if short or spend.held_until:
        Spend.objects.filter(round=round).update(held_until=Now() + LOOK_AGAIN if short else None)
    # What only fits without the work in hand is looked at again when that is done.
    return not calls or fits(round, spend, calls + promised(round))


@transaction.atomic(savepoint=False)
def charge(round_id: int, usage: Usage, judge: JudgeSettings) -> bool:
    """Adds to a round's bill. False once retries have taken it past the budget."""
    spend = Spend.objects.select_for_update().get(round=round_id)
    spend.calls += usage.calls
    spend.undecided += usage.undecided
    spend.input_tokens += usage.input_tokens
    spend.output_tokens += usage.output_tokens
    if (cost := judge.cost(usage.input_tokens, usage.output_tokens)) is not None:
        spend.cost = (spend.cost or 0) + cost
    unseen = sorted(usage.served_by.difference(spend.served_by))
    spend.served_by = (spend.served_by + unseen)[:MAX_MODELS_NOTED]
    spend.save()
    return spend.calls <= spend.budget
