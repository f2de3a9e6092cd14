"""Brings a final round's awards into line with its ranking. The caller has locked the round."""

from datetime import timedelta
from decimal import Decimal
from uuid import UUID

from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict
from competition.models import Round
from competition.selectors.teams import members
from competition.services.record import record, stated
from leaderboard.models import Award, AwardState, Share
from leaderboard.references import checked_reference
from leaderboard.rules import places_won, split_to_the_cent
from leaderboard.selectors.prizes import contenders, held_awards, places_on_offer
from leaderboard.services.steps import add_step, move


def open_appeals(round: Round) -> None:
    round.appeals_end = timezone.now() + timedelta(days=round.appeal_days)
    round.save(update_fields=["appeals_end"])


def settle(round: Round, actor: User | None) -> list[Award]:
    """Gives the awards that it made, ended or found in conflict. One with money paid stays."""
    ranking, places, held = contenders(round), places_on_offer(round), held_awards(round)
    holding = {team: award.place or 0 for team, award in held.items()}
    paid = {team: place for team, place in holding.items() if held[team].paid}
    kept = {team: place for team, place in paid.items() if held[team].stands_against is not None}
    by_rank, around_kept = (
        places_won(list(ranking), places, fixed, holding) for fixed in ({}, kept)
    )
    changed = []
    for award in (held[team] for team in paid):
        due = (by_rank if award.team_id in kept else around_kept).get(award.team_id, 0)
        conflict = None if due in (award.place, award.stands_against) else due
        if conflict != award.conflict:
            add_step(
                award,
                actor,
                f"{'Agrees again' if conflict is None else 'No longer agrees'} with the ranking",
            )
            changed += [award] if conflict is not None else []
        award.conflict = conflict
        award.stands_against = None if due == award.place else award.stands_against
        award.save()
    won = places_won(list(ranking), places, paid, holding)
    return changed + _reassign(round, actor, won, ranking)


def let_paid_awards_stand(round: Round, actor: User, reason: str) -> None:
    reason = stated(reason)
    for award in _conflicts(round):
        award.stands_against, award.conflict = award.conflict, None
        award.save()
        add_step(award, actor, "Stands as it was paid", reason)
    record(round, actor, "Let paid awards stand", reason)


def follow_the_ranking(round: Round, actor: User, reason: str, reference: str) -> list[Award]:
    """Moves paid awards too. What a team had over its new prize must have come back."""
    reason, ranking = stated(reason), contenders(round)
    moving = {award.team_id for award in _conflicts(round)}
    held = held_awards(round)
    holding = {team: award.place or 0 for team, award in held.items()}
    staying = {
        team: place for team, place in holding.items() if held[team].paid and team not in moving
    }
    won = places_won(list(ranking), places_on_offer(round), staying, holding)
    for award in (held[team] for team in moving):
        place = won.get(award.team_id)
        excess = award.paid - (round.amounts[place - 1] if place else 0)
        if excess > 0:
            back = checked_reference(reference, f"{excess:,} {award.currency} must come back. ")
            add_step(award, actor, "Money came back", reason, money=-excess, reference=back)
            award.paid -= excess
        award.stands_against, award.conflict = award.conflict, None
        award.save()
    record(round, actor, "Moved paid awards to follow the ranking", reason)
    return _reassign(round, actor, won, ranking)


def _conflicts(round: Round) -> list[Award]:
    if found := list(round.awards.filter(conflict__isnull=False)):
        return found
    raise Conflict("no_conflict", "No paid award disagrees with the ranking.")


def _reassign(
    round: Round, actor: User | None, won: dict[int, int], ranking: dict[int, UUID]
) -> list[Award]:
    held = held_awards(round)
    ended = [award for team, award in held.items() if won.get(team) != award.place]
    credit = {award.team_id: award.paid for award in ended}
    for award in ended:
        ruled_out = award.team.disqualified or (award.submission and award.submission.disqualified)
        award.paid = Decimal("0.00")
        out = ruled_out and award.team_id not in won
        move(award, AwardState.DISQUALIFIED if out else AwardState.SUPERSEDED, actor)
    made = []
    for team, place in sorted(won.items(), key=lambda pair: pair[1]):
        if team not in held or team in credit:
            award = Award(
                round=round,
                place=place,
                team_id=team,
                submission_id=ranking[team],
                amount=round.amounts[place - 1],
            )
            made.append(_create(award, actor, credit.get(team, Decimal("0.00"))))
        elif team in ranking:  # Its place may now rest on its other final.
            Award.objects.filter(pk=held[team].pk).update(submission=ranking[team])
    return [award for award in ended if award.team_id not in won] + made


def _create(award: Award, actor: User | None, credit: Decimal) -> Award:
    round = award.round
    earlier = round.awards.filter(team=award.team_id, place__isnull=False).order_by("pk").last()
    award.currency, award.paid = round.currency, credit
    if earlier:
        award.write_up, award.split_agreed = earlier.write_up, earlier.split_agreed
    if credit:  # The team has been through every step, so only the difference is left.
        award.state = AwardState.PAID if credit == award.amount else AwardState.VERIFIED
    award.save()
    note = f"{credit:,} {award.currency} was paid on its earlier award." if credit else ""
    add_step(award, actor, f"Awarded place {award.place}", note)
    share_out(award, earlier)
    return award


def share_out(award: Award, earlier: Award | None) -> None:
    """Equally, or in the proportions that the team had agreed on for its earlier award."""
    people = list(members(award.team).values_list("pk", flat=True))
    agreed = (
        dict(earlier.shares.values_list("user", "amount")) if earlier and award.split_agreed else {}
    )
    weights = [agreed.get(person, Decimal(0)) for person in people]
    if not any(weights):
        weights = [Decimal(1)] * len(people)
    Share.objects.bulk_create(
        Share(award=award, user_id=person, amount=amount)
        for person, amount in zip(people, split_to_the_cent(award.amount, weights), strict=True)
    )
