"""The steps of a round's life. Each takes a round that the caller has locked."""

from dataclasses import asdict
from datetime import timedelta

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from accounts.selectors import user_named
from competition.errors import Conflict
from competition.models import Access, AuditEvent, Fingerprint, Round, State
from competition.selectors.teams import knows_hidden_data
from competition.times import written
from kinds.problems import BadInput, Problem

CHECK_LEASE = timedelta(seconds=45)
MAX_REASON = 1000


def lock_round(round: Round) -> Round:
    """The round as it is now, kept from every other change until the transaction ends."""
    return Round.objects.select_for_update().get(pk=round.pk)


def hold_round(round: Round) -> Round:
    """The round as it is now. Many entrants can hold it at once; `lock_round` waits for them."""
    # SQLite has no row locks, and needs none: its transactions run one at a time.
    lock = " FOR KEY SHARE" if connection.features.has_select_for_update else ""
    [held] = Round.objects.raw(f"SELECT * FROM competition_round WHERE id = %s{lock}", [round.pk])
    return held


def record(round: Round, actor: User | None, action: str) -> None:
    AuditEvent.objects.create(round=round, actor=actor, automatic=actor is None, action=action)


def start_check(round: Round, actor: User, override_reason: str) -> None:
    if round.closes <= timezone.now():
        raise Conflict("too_late", f"The round's close, {written(round.closes)}, has passed.")
    round.stored_state = State.CHECKING
    round.problems, round.override_reason, round.check_claimed = [], override_reason, None
    round.save()
    record(round, actor, "Asked to open the round")


def unclaimed_checks() -> Q:
    stale = Q(check_claimed=None) | Q(check_claimed__lt=timezone.now() - CHECK_LEASE)
    return Q(stored_state=State.CHECKING) & stale


def claim_check(round_id: int) -> Round | None:
    claimed = Round.objects.filter(unclaimed_checks(), pk=round_id).update(
        check_claimed=timezone.now()
    )
    return Round.objects.get(pk=round_id) if claimed else None


def fail_check(round: Round, problems: list[Problem]) -> None:
    round.stored_state = State.DRAFT
    round.problems, round.override_reason = [asdict(problem) for problem in problems], ""
    round.save()
    record(round, None, "The checks sent the round back to draft")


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
    round.closes = min(round.closes, timezone.now())
    round.save()
    record(round, actor, "Closed the round")
    return True


def add_organizer(round: Round, actor: User, username: str) -> None:
    user = user_named(username)
    if user is None or not user.is_organizer:
        raise BadInput(Problem(field="username", message="Name an account that may run rounds."))
    if grant_role(round, user):
        record(round, actor, f"Added organizer {user.pk}")


def grant_role(round: Round, user: User) -> bool:
    """False if they had it already. The caller's transaction must be undone if this refuses."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # Joining takes this lock too.
    prints = Fingerprint.objects.filter(copy__test_set__round=round).values_list("value", flat=True)
    Access.objects.bulk_create(
        [Access(user=user, fingerprint=value) for value in prints], ignore_conflicts=True
    )
    for membership in user.memberships.exclude(round__stored_state=State.FINAL):
        if knows_hidden_data(user, membership.round):
            message = (
                f'{user.username} has entered "{membership.round.slug}", which has these copies.'
            )
            raise Conflict("entrant", message)
    return round.roles.get_or_create(user=user)[1]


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
    round.delete()
