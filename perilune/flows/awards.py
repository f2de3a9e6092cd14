"""From a provisional award to its payment: what winners, other teams and organizers do."""

from collections.abc import Callable
from typing import Any

from django.db import transaction

from accounts.models import User
from competition.errors import NotAllowed, NotFound
from competition.models import Round
from competition.selectors.rounds import require_organizer, runs, visible_round
from competition.selectors.teams import required_team
from competition.services.record import record
from competition.services.rounds import lock_round, locked_by
from judging.selectors.gradings import required_grading
from judging.services.checks import require_sound
from leaderboard.models import Appeal, Award
from leaderboard.selectors.prizes import is_winner
from leaderboard.services import appeals, carrying, settling, steps
from perilune.flows import award_notices, notices
from perilune.flows.results import settle_awards

ORGANIZER, WINNER = "an organizer", "its team"
STEPS: dict[str, tuple[Callable[..., bool], tuple[str, ...]]] = {
    "offer": (steps.offer, (ORGANIZER,)),
    "accept": (steps.accept, (WINNER,)),
    "decline": (steps.decline, (WINNER, ORGANIZER)),
    "write-up": (steps.send_write_up, (WINNER,)),
    "shares": (steps.propose_shares, (WINNER,)),
    "extend": (steps.ask_again, (ORGANIZER,)),
    "forfeit": (steps.forfeit, (ORGANIZER,)),
    "verify": (steps.verify, (ORGANIZER,)),
    "pay": (steps.pay, (ORGANIZER,)),
}


@transaction.atomic
def take_step(actor: User, award_id: int, step: str, **given: Any) -> Award:
    service, allowed = STEPS[step]
    if (found := Award.objects.select_related("round", "team").filter(pk=award_id).first()) is None:
        raise NotFound("award")
    if not (runs(actor, round := found.round) or is_winner(actor, found)):
        raise NotAllowed("not_yours", "This award is not your team's.")
    round = lock_round(round)
    award = round.awards.get(pk=award_id)
    acting = ORGANIZER if runs(actor, round) else WINNER if is_winner(actor, award) else None
    if acting not in allowed:
        raise NotAllowed("not_yours", f"Only {' or '.join(allowed)} may do that.")
    if service(award, actor, **given):
        last = award.steps.filter(actor=actor).latest("pk")
        record(round, actor, f"Award for {award.purpose}: {last.what}", last.note, team=award.team)
        award_notices.changed(award, by_its_team=acting == WINNER)
        if not award.held:  # Other teams' steps must not name this team's member.
            settle_awards(round, actor if acting == ORGANIZER else None)
    return award


@transaction.atomic
def resolve_conflict(
    actor: User, round: Round, decision: str, reason: str, reference: str = ""
) -> None:
    round = locked_by(actor, round)
    if decision == "keep":
        settling.let_paid_awards_stand(round, actor, reason)
        return
    for award in settling.follow_the_ranking(round, actor, reason, reference):
        award_notices.changed(award)
    settle_awards(round, actor)


@transaction.atomic
def appeal(author: User, round: Round, text: str) -> Appeal:
    required_team(author, round)
    round = lock_round(round)
    made = appeals.appeal(round, required_team(author, round), author, text)
    award_notices.appealed(made)
    return made


@transaction.atomic
def answer_appeal(actor: User, round: Round, id: int, answer: str, upheld: bool) -> Appeal:
    answered = appeals.answer_appeal(locked_by(actor, round), actor, id, answer, upheld)
    award_notices.answered(answered)
    return answered


@transaction.atomic
def carry_prize(actor: User, round: Round, place: int, to: str) -> None:
    target = visible_round(actor, to)
    for either in (round, target):
        require_organizer(actor, either)
    # In one order, so that two carries between the same rounds cannot deadlock.
    locked = {
        one.pk: locked_by(actor, one) for one in sorted((round, target), key=lambda one: one.pk)
    }
    round, target = locked[round.pk], locked[target.pk]
    if target.published and not target.prizes:
        require_sound(target, required_grading(target))
    if carrying.carry_prize(round, actor, place, target) and target.published:
        news = (
            f"It is now {target.amounts[0]:,} {target.currency}, with a prize from {round.title}."
        )
        notices.tell_everyone(target, "The first prize has grown", news)
