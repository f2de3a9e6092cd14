"""The public winners' pages, a team's appeals, and a winner's own claim page."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import User
from competition.selectors.teams import team_of
from leaderboard.models.awards import HELD
from leaderboard.selectors import prizes
from perilune.console import inputs
from perilune.flows import awards
from perilune.paging import requested_page
from perilune.validating import validated
from perilune.web.views.acting import Action, act
from perilune.web.views.common import page, round_page, shown_round, signed_in, takes_forms

_DONE = {
    "offer": "The prize is offered.",
    "accept": "Your team has accepted the prize.",
    "decline": "The prize is declined.",
    "write-up": "The write-up is sent.",
    "extend": "The deadline is set, and the team is told.",
    "forfeit": "The prize is forfeited.",
    "verify": "The award is verified.",
    "pay": "The payment is recorded.",
}
_APPEAL = {"appeal": Action(awards.appeal, inputs.Appealing, "Your appeal is sent.")}


@require_safe
def all_winners(request: HttpRequest) -> HttpResponse:
    rounds = list(prizes.rounds_with_prizes())
    shown = requested_page(request, rounds)
    return page(
        request,
        "winners.html",
        page=shown,
        rounds=[(one, prizes.totals_of(one)) for one in shown],
        totals=prizes.totals_by_currency(rounds),
    )


@takes_forms
def winners(request: HttpRequest, slug: str) -> HttpResponse:
    round, user, outcome = shown_round(request, slug), request.user, None
    team = team_of(user, round)
    if team and isinstance(outcome := act(request, _APPEAL, user, round), HttpResponse):
        return outcome
    return round_page(
        request,
        round,
        "winners.html",
        refusal=outcome,
        prizes=[
            (one, one.award and prizes.shown_write_up(one.award))
            for one in prizes.prize_table(round)
        ],
        ended=round.awards.exclude(state__in=HELD)
        .exclude(state="superseded")
        .select_related("team"),
        bounties=[(one, prizes.shown_write_up(one)) for one in prizes.bounties(round)],
        totals=prizes.totals_of(round),
        appeals=team.appeals.all() if team else [],
        may_appeal=team and prizes.takes_appeals(round) and not team.appeals.filter(answered=None),
    )


@takes_forms
@signed_in
def award_page(request: HttpRequest, user: User, award_id: int) -> HttpResponse:
    award = prizes.visible_award(user, award_id)

    def propose(user: User, award_id: int) -> object:
        sent = request.POST.items()
        amounts = {
            name.removeprefix("share:"): text for name, text in sent if name.startswith("share:")
        }
        return awards.take_step(
            user, award_id, "shares", **validated(inputs.Sharing, {"amounts": amounts})
        )

    actions = {
        step: Action(
            partial(awards.take_step, step=step),
            inputs.STEP_FIELDS.get(step, inputs.Nothing),
            done,
            confirmed=step in ("decline", "forfeit", "verify"),
        )
        for step, done in _DONE.items()
    } | {
        "shares": Action(propose, done="Your part is done. Shares change once every member agrees.")
    }
    if isinstance(outcome := act(request, actions, user, award_id), HttpResponse):
        return outcome
    shares = list(award.shares.select_related("user"))
    return round_page(
        request,
        award.round,
        "award.html",
        refusal=outcome,
        award=award,
        winner=prizes.is_winner(user, award),
        stages=[
            (state, award.held and HELD.index(award.state) - place)
            for place, state in enumerate(HELD)
        ],
        shares=shares,
        proposal=any(share.proposed is not None for share in shares),
        steps=award.steps.select_related("actor").order_by("-pk"),
        conflict=prizes.conflict_in_words(award),
        newer=award.place
        and award.team.awards.filter(pk__gt=award.pk, place__isnull=False).order_by("pk").last(),
    )
