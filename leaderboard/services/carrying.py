"""Moves prizes that nobody earned on to another round. The caller has locked both."""

from django.db.models import Sum

from accounts.models import User
from competition.errors import Conflict
from competition.models import Round, State
from competition.round_file import MAX_AMOUNT
from competition.services.record import record
from competition.services.rounds import lock_round, require_state
from kinds.problems import BadInput, Problem
from leaderboard.models import Carry
from leaderboard.selectors.prizes import contenders, prize_table, takes_appeals


def carry_prize(round: Round, actor: User, place: int, to: Round) -> bool:
    """Adds it to the other round's first prize. False if it is there already."""
    require_state(round, State.FINAL)
    if not 1 <= place <= len(round.prizes):
        raise BadInput(Problem(field="place", message=f"The round has no prize for place {place}."))
    prize = prize_table(round)[place - 1]
    if prize.carried_to == to:
        return False
    if prize.award or prize.carried_to:
        raise Conflict("prize_taken", "That prize is awarded, or has been carried already.")
    disputed = round.appeals.filter(answered=None) or round.awards.filter(conflict__isnull=False)
    if disputed or takes_appeals(round, in_time=True):
        raise Conflict("appeals_open", "A team may still get that prize. Wait for the appeals.")
    require_state(to, State.DRAFT, State.OPEN)
    if to.currency != round.currency:
        message = f"That round pays in {to.currency}, and this one in {round.currency}."
        raise Conflict("other_currency", message)
    if (first := sum(to.amounts[:1], prize.amount)) >= MAX_AMOUNT:
        raise Conflict("too_large", f"A prize must stay under {MAX_AMOUNT:,}.")
    to.prizes = [str(first), *to.prizes[1:]]
    to.save()
    round.carried_out.create(place=place, amount=prize.amount, to=to)
    action = f'Carried the prize for place {place} from "{round.slug}" to "{to.slug}"'
    for either in (round, to):
        record(either, actor, action)
    return True


def take_back_if_earned(round: Round, actor: User | None) -> list[Carry]:
    """Gives the prizes that a team has earned after all, and that cannot come back."""
    gone = []
    for carry in round.carried_out.filter(place__lte=len(contenders(round))).order_by("to"):
        to = lock_round(carry.to)
        if to.state != State.DRAFT or sum(to.amounts[:1]) < carry.amount:
            gone.append(carry)
            continue
        left = to.amounts[0] - carry.amount
        to.prizes = ([str(left)] if left else []) + to.prizes[1:]
        to.save()
        carry.delete()
        for either in (round, to):
            record(either, actor, f'Took the prize for place {carry.place} back from "{to.slug}"')
    return gone


def note_all_carried(void: Round, successor: Round) -> None:
    Carry.objects.bulk_create(
        Carry(round=void, place=place, amount=amount, to=successor)
        for place, amount in enumerate(void.amounts, start=1)
    )


def require_carried_money_kept(round: Round) -> None:
    carried = round.carried_in.values("round__currency").annotate(sum=Sum("amount"))
    for currency, amount in carried.values_list("round__currency", "sum"):
        if currency != round.currency or round.pool < amount:
            message = f"{amount:,.2f} {currency} was carried to this round, and must stay on offer."
            raise BadInput(Problem(field="prizes", message=message))
