"""A round's ledger, with all that waits for an organizer's decision."""

from typing import Any

from django.http import HttpRequest

from accounts.models import User
from competition.models import Round, State
from competition.models.rounds import WITH_HIDDEN_DATA
from leaderboard.models import Step
from leaderboard.selectors.prizes import (
    bounties,
    carried_in_words,
    conflict_in_words,
    contenders,
    prize_table,
    totals_of,
    visible_appeals,
)
from perilune.console import inputs
from perilune.flows import awards, revealing
from perilune.web.views.acting import Action
from perilune.web.views.console.frame import console_page

_ACTIONS = {
    "offer": Action(
        lambda user, round, id: awards.take_step(user, id, "offer"),
        done="The prize is offered.",
        on_a_row=True,
    ),
    "answer": Action(
        awards.answer_appeal, inputs.AnsweringAppeal, "The answer is sent.", on_a_row=True
    ),
    "resolve": Action(awards.resolve_conflict, inputs.Resolving, "Your decision is recorded."),
    "carry": Action(
        lambda user, round, id, to: awards.carry_prize(user, round, id, to),
        inputs.CarryingTo,
        "The prize is carried on.",
        on_a_row=True,
    ),
    "reveal": Action(revealing.reveal, done="The test set is revealed.", confirmed=True),
}


@console_page("prizes.html", _ACTIONS)
def prizes(request: HttpRequest, user: User, round: Round) -> dict[str, Any]:
    every = list(round.awards.select_related("team"))
    targets = Round.objects.filter(
        roles__user=user,
        roles__level__in=WITH_HIDDEN_DATA,
        stored_state__in=(State.DRAFT, State.OPEN),
        currency=round.currency,
    )
    payments = Step.objects.filter(award__round=round, money__isnull=False)
    return {
        "totals": totals_of(round),
        "prizes": prize_table(round),
        "bounties": bounties(round),
        "stranded": [
            carried_in_words(one)
            for one in round.carried_out.filter(place__lte=len(contenders(round)))
        ]
        if round.state == State.FINAL
        else [],
        "ended": [award for award in every if not award.held],
        "conflicts": [(award, words) for award in every if (words := conflict_in_words(award))],
        "appeals": visible_appeals(user, round),
        "payments": payments.select_related("award__team", "actor"),
        "targets": list(targets.values_list("slug", "title")),
        "decisions": [("keep", "Let the paid awards stand"), ("follow", "Follow the new ranking")],
        "rulings": [("false", "Reject it"), ("true", "Uphold it")],
    }
