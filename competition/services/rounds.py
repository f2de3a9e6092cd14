"""The steps of a round's life. Each takes a round that the caller has locked."""

from dataclasses import asdict

from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from accounts.prepared import prepared
from competition.errors import Conflict
from competition.models import Membership, Round, State
from competition.models.rounds import CHECK_LEASE, claim_time
from competition.selectors.rounds import require_organizer
from competition.services.record import record
from competition.times import written
from kinds.problems import Problem


def lock_round(round: Round, *, entries_go_on: bool = False) -> Round:
    """The round as it is now, kept from every other change until the transaction ends."""
    return Round.objects.select_for_update(no_key=entries_go_on).get(pk=round.pk)


def locked_by(actor: User, round: Round, *, entries_go_on: bool = False) -> Round:
    """Where an organizer's every change starts. Under the lock, their role cannot be taken away."""
    require_organizer(actor, round)  # First too, so that a stranger cannot keep the lock busy.
    round = lock_round(round, entries_go_on=entries_go_on)
    require_organizer(actor, round)
    return round


def lock_teams(round: Round) -> None:
    """Waits for the scores that are being stored, and holds back the next. The round is locked."""
    list(round.teams.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def require_state(round: Round, *states: State) -> None:
    if round.state not in states:
        message = f"That needs a round that is {' or '.join(states)}. This one is {round.state}."
        raise Conflict("wrong_state", message.replace("is draft", "is a draft"))


def hold_round(round: Round) -> Round:
    """The round as it is now. Many entrants can hold it at once; `lock_round` waits for them."""
    [held] = _held(round.pk)
    return held


_held = prepared(lambda round_id: Round.objects.filter(pk=round_id), lock="FOR KEY SHARE")


def start_check(round: Round, actor: User, override_reason: str, *, only: bool = False) -> None:
    if round.closes <= timezone.now():
        raise Conflict("too_late", f"The round's close, {written(round.closes)}, has passed.")
    round.stored_state, round.check_only = State.CHECKING, only
    round.problems, round.override_reason, round.check_claimed = [], override_reason, None
    round.save()
    record(round, actor, "Ran the checks" if only else "Asked to open the round", override_reason)


def unclaimed_checks() -> Q:
    stale = Q(check_claimed=None) | Q(check_claimed__lt=timezone.now() - CHECK_LEASE)
    return Q(stored_state=State.CHECKING) & stale


def claim_check(round_id: int) -> Round | None:
    claimed = Round.objects.filter(unclaimed_checks(), pk=round_id).update(
        check_claimed=timezone.now()
    )
    return Round.objects.get(pk=round_id) if claimed else None


def keep_check(round: Round, *, retry_soon: bool = False) -> bool:
    """Renews a worker's claim. False once an organizer has stopped or restarted the check."""
    until = claim_time(retry_soon=retry_soon)
    same = Round.objects.filter(
        pk=round.pk, stored_state=State.CHECKING, check_claimed=round.check_claimed
    )
    round.check_claimed = until
    return bool(same.update(check_claimed=until))


def back_to_draft(round: Round, problems: list[Problem], actor: User | None = None) -> None:
    round.stored_state = State.DRAFT
    round.problems, round.override_reason = [asdict(problem) for problem in problems], ""
    round.save()
    ended = "Stopped the checks" if actor else "The checks passed"
    record(round, actor, "The checks sent the round back to draft" if problems else ended)


def pass_check(round: Round) -> None:
    round.stored_state, round.published_at = State.OPEN, timezone.now()
    round.save()
    record(round, None, "Published the round after its checks")


def close(round: Round, actor: User | None) -> bool:
    """False if it was closed already."""
    if not round.published or round.upcoming:
        raise Conflict("not_open", "The round has not opened, so it cannot close.")
    if round.stored_state != State.OPEN:
        return False
    round.stored_state = State.CLOSED
    end_entries(round)
    round.save()
    record(round, actor, "Closed the round")
    return True


def end_entries(round: Round) -> None:
    round.closes = min(round.closes, timezone.now())
    round.merge_deadline = round.merge_deadline and min(round.merge_deadline, round.closes)
    round.freeze = round.freeze and min(round.freeze, round.closes)
    round.pause_reason = ""


def mark_finals_fixed(round: Round) -> None:
    round.finals_fixed = timezone.now()
    round.save()
    record(round, None, "Fixed the finals")


def mark_final(round: Round, actor: User) -> None:
    round.stored_state, round.finalized = State.FINAL, timezone.now()
    round.save()
    record(round, actor, "Published the results")


def delete_draft(round: Round) -> None:
    if round.state != State.DRAFT:
        raise Conflict("not_draft", "Only a draft can be deleted.")
    Membership.objects.filter(round=round).delete()  # A successor has teams before it opens.
    round.teams.all().delete()
    round.delete()
