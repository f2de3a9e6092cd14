"""An award's way from provisional to paid. The caller has locked the round.

Each step gives False if it had been taken already.
"""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils import timezone

from accounts.models import User
from competition.errors import Conflict, NotAllowed
from competition.services.record import stated
from competition.times import written
from kinds.problems import Problems, quoted
from leaderboard.models import Award, AwardState
from leaderboard.models.awards import HELD
from leaderboard.references import checked_reference

MAX_WRITE_UP = 100_000
_NOT_YET_VERIFIED = HELD[: HELD.index(AwardState.VERIFIED)]
_NOT_YET_PAID = HELD[: HELD.index(AwardState.PAID)]


def offer(award: Award, actor: User) -> bool:
    if not _comes_next(award, AwardState.OFFERED):
        return False
    round = award.round
    if award.place and round.appeals_end and timezone.now() < round.appeals_end:
        raise Conflict("appeals_open", f"Teams can appeal until {written(round.appeals_end)}.")
    _require_no_dispute(award)
    move(award, AwardState.OFFERED, actor, days=round.reply_days)
    return True


def accept(award: Award, actor: User) -> bool:
    if moved := _comes_next(award, AwardState.ACCEPTED):
        days = None if award.write_up else award.round.document_days
        move(award, AwardState.ACCEPTED, actor, days=days)
    return moved


def send_write_up(award: Award, actor: User, write_up: str) -> bool:
    if (text := stated(write_up, "write_up", MAX_WRITE_UP)) == award.write_up:
        return False
    _require(award, *_NOT_YET_VERIFIED)
    award.write_up = text
    if award.state == AwardState.ACCEPTED:
        award.due = None
    award.save()
    add_step(award, actor, "Sent the write-up")
    return True


def ask_again(award: Award, actor: User, reason: str, days: int) -> bool:
    """Sets a new deadline: for more time, or for a better write-up or another document."""
    _require(award, AwardState.OFFERED, AwardState.ACCEPTED)
    award.due = max(timezone.now() + timedelta(days=days), award.due or timezone.now())
    award.save()
    add_step(award, actor, f"Set the deadline to {written(award.due)}", stated(reason))
    return True


def verify(award: Award, actor: User) -> bool:
    if moved := _comes_next(award, AwardState.VERIFIED):
        if not award.write_up:
            raise Conflict("no_write_up", "The team has not sent the write-up of its method.")
        move(award, AwardState.VERIFIED, actor)
    return moved


def pay(award: Award, actor: User, reference: str) -> bool:
    if not _comes_next(award, AwardState.PAID):
        return False
    reference = checked_reference(reference)
    _require_no_dispute(award)
    money, award.paid = award.owed, award.amount
    move(award, AwardState.PAID, actor, money=money, reference=reference)
    return True


def decline(award: Award, actor: User) -> bool:
    if award.state == AwardState.DECLINED:
        return False
    _require(award, *_NOT_YET_PAID)
    if award.paid:
        raise Conflict("partly_paid", "Part of this prize is paid, so it cannot be declined.")
    move(award, AwardState.DECLINED, actor)
    return True


def forfeit(award: Award, actor: User, reason: str) -> bool:
    if award.state == AwardState.FORFEITED:
        return False
    _require(award, AwardState.OFFERED, AwardState.ACCEPTED)
    if not award.overdue:
        raise Conflict("not_overdue", "An award is forfeited only after a missed deadline.")
    move(award, AwardState.FORFEITED, actor, note=stated(reason))
    return True


def propose_shares(award: Award, actor: User, amounts: Mapping[str, Decimal]) -> bool:
    """The same amounts as the open proposal agree to it. Others start a new one."""
    _require(award, *_NOT_YET_PAID)
    shares = {
        share.user.username: share for share in award.shares.select_related("user") if share.user
    }
    if actor.username not in shares:
        raise NotAllowed(
            "no_share", "You joined the team after this award, and have no share in it."
        )
    problems = Problems()
    for name in sorted(amounts.keys() ^ shares.keys()):
        fault = "is not in the team" if name in amounts else "needs a share, even if it is 0"
        problems.add(f"{quoted(name)} {fault}.", field="amounts")
    if (total := sum(amounts.values())) != award.amount:
        problems.add(f"The shares add up to {total:,}, and not {award.amount:,}.", field="amounts")
    problems.raise_any()
    if all(
        share.amount == amounts[name] and share.proposed is None for name, share in shares.items()
    ):
        return False
    agreeing = all(share.proposed == amounts[name] for name, share in shares.items())
    if agreeing and shares[actor.username].agrees:
        return False
    for name, share in shares.items():
        share.proposed, share.agrees = (
            amounts[name],
            share.user == actor or (agreeing and share.agrees),
        )
    add_step(award, actor, "Agreed to the proposed shares" if agreeing else "Proposed shares")
    if all(share.agrees for share in shares.values()):
        for name, share in shares.items():
            share.amount, share.proposed, share.agrees = amounts[name], None, False
        award.shares.filter(user=None).delete()
        award.split_agreed = True
        award.save()
        add_step(award, None, "The shares are agreed by all")
    award.shares.bulk_update(shares.values(), ["amount", "proposed", "agrees"])
    return True


def move(
    award: Award, state: AwardState, actor: User | None, days: int | None = None, **step: Any
) -> None:
    award.state = state
    award.due = timezone.now() + timedelta(days=days) if days else None
    award.save()
    add_step(award, actor, state.label, **step)


def add_step(award: Award, actor: User | None, what: str, note: str = "", **money: object) -> None:
    award.steps.create(what=what, actor=actor, automatic=actor is None, note=note, **money)


def _comes_next(award: Award, state: AwardState) -> bool:
    order = HELD.index(state)
    if award.state in HELD[order:]:
        return False
    _require(award, HELD[order - 1])
    return True


def _require(award: Award, *states: AwardState) -> None:
    if award.state not in states:
        message = f"That needs an award that is {' or '.join(states)}. This one is {award.state}."
        raise Conflict("wrong_state", message)


def _require_no_dispute(award: Award) -> None:
    if award.place is None:  # A bounty does not hang on the ranking.
        return
    if award.round.appeals.filter(answered=None).exists():
        raise Conflict("appeal_unanswered", "An appeal is waiting for its answer.")
    if award.round.awards.filter(conflict__isnull=False).exists():
        raise Conflict("conflict", "A paid award disagrees with the ranking. Decide on that first.")
