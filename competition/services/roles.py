"""Who runs a round, who watches it, and who is invited. The caller has locked the round."""

from collections.abc import Iterable

from accounts.models import User
from accounts.selectors import user_named
from competition.errors import Conflict, NotFound
from competition.models import Access, Copy, Level, Round
from competition.models.rounds import OVER, WITH_HIDDEN_DATA
from competition.selectors.rounds import require_owner
from competition.selectors.teams import knows_hidden_data, team_of
from competition.selectors.test_sets import prints_of
from competition.services.record import record
from kinds.problems import BadInput, Problem, Problems, quoted


def set_role(round: Round, actor: User, username: str, level: str) -> None:
    require_owner(actor, round)
    user = user_named(username)
    if user is None or (level in WITH_HIDDEN_DATA and not user.is_organizer):
        needed = "that exists" if level == Level.OBSERVER else "that may run rounds"
        raise BadInput(Problem(field="username", message=f"Name an account {needed}."))
    if not round.roles.filter(user=user, level=level).exists():
        grant_role(round, user, level)
        _require_an_owner(round)
        record(round, actor, f"Gave the role of {level}", person=user)


def remove_role(round: Round, actor: User, role_id: int) -> None:
    if (role := round.roles.filter(pk=role_id).first()) is None:
        raise NotFound("role")
    if role.user != actor:
        require_owner(actor, round)
    role.delete()
    _require_an_owner(round)
    record(round, actor, f"Took away the role of {role.level}", person=role.user)


def grant_role(round: Round, user: User, level: str) -> None:
    """The caller's transaction must be undone if this refuses."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # Joining takes this lock too.
    if team_of(user, round):
        raise Conflict("entrant", f"{user.username} has entered this round.")
    if level in WITH_HIDDEN_DATA:
        give_access(round, user)
    round.roles.update_or_create(user=user, defaults={"level": level})


def give_access(round: Round, user: User) -> None:
    """Notes for good that they have had the round's hidden data, in every version so far."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    prints = set(prints_of(Copy.objects.filter(test_set__round=round)))
    Access.objects.bulk_create(
        [Access(user=user, fingerprint=value) for value in prints], ignore_conflicts=True
    )
    for membership in user.memberships.exclude(round__stored_state__in=OVER):
        if knows_hidden_data(user, membership.round):
            message = (
                f'{user.username} has entered "{membership.round.slug}", which has these copies.'
            )
            raise Conflict("entrant", message)


def add_guests(round: Round, actor: User, usernames: Iterable[str]) -> list[User]:
    """Those who were not invited before. One unknown name refuses them all."""
    problems = Problems()
    found = {name: user_named(name) for name in usernames}
    for name in (name for name, user in found.items() if user is None):
        problems.add(f"Nobody is called {quoted(name)}.", field="usernames")
    problems.raise_any()
    new = [user for user in found.values() if user and round.guests.get_or_create(user=user)[1]]
    for user in new:
        record(round, actor, "Invited to the round", person=user)
    return new


def remove_guest(round: Round, actor: User, guest_id: int) -> None:
    if (guest := round.guests.filter(pk=guest_id).first()) is None:
        raise NotFound("guest")
    guest.delete()
    record(round, actor, "Withdrew an invitation to the round", person=guest.user)


def _require_an_owner(round: Round) -> None:
    if not round.roles.filter(level=Level.OWNER).exists():
        raise Conflict("sole_owner", "A round needs an owner. Make someone else one first.")
