"""Making, joining, renaming and leaving a team."""

import re
import secrets

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from accounts.prepared import first, prepared
from competition.errors import Conflict, NotAllowed
from competition.models import Invitation, Membership, Round, State, Team
from competition.selectors.rounds import current_terms, may_join, role_of
from competition.selectors.teams import (
    folded,
    knows_hidden_data,
    required_team,
    team_named,
    team_of,
    teams_with,
)
from competition.services.record import record
from competition.services.rounds import hold_round, lock_round
from competition.times import written
from kinds.problems import Problems, quoted
from kinds.text import checked

MAX_TEAM_NAME = 50


def lock_team(round: Round, member: User) -> Team:
    """The person's team and its round as they are now. Teammates wait for each other here."""
    # Leaving and merging lock the whole round, so the membership cannot change under this.
    round = hold_round(round)
    team = first(_locked_team(round.pk, member.pk)) or required_team(member, round)
    team.round = round
    return team


@prepared
def _locked_team(round_id: int, member_id: int) -> QuerySet[Team]:
    return teams_with(round_id, member_id).select_for_update(no_key=True, of=["self"])


@transaction.atomic
def join_round(
    *, round: Round, user: User, name: str, accept_terms: bool, terms_version: int | None = None
) -> tuple[Team, bool]:
    """Makes a team, or joins the one of that name if it invited them. True unless a repeat.

    A repeat accepts the current terms.
    """
    round = hold_round(round)
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # A double click joins once.
    problems = Problems()
    name = checked_name(name, problems)
    if not accept_terms:
        problems.add("You must accept the terms to join.", field="accept_terms")
    problems.raise_any()
    terms = current_terms(round)
    if terms_version not in (None, terms.version):
        message = f"The current terms are version {terms.version}. Read and accept those."
        raise Conflict("terms_changed", message)
    if team := team_of(user, round):
        if team.folded_name == folded(name):
            team.memberships.get(user=user).acceptances.get_or_create(terms=terms)
            return team, False
        raise Conflict("already_joined", f"You are already in the team {quoted(team.name)}.")
    _require_open(round)
    if knows_hidden_data(user, round):
        message = "You have had access to this round's hidden data, so you cannot enter."
        raise NotAllowed("insider", message)
    if role_of(user, round):
        raise NotAllowed("insider", "You have a role in this round, so you cannot enter.")
    if not may_join(user, round):
        raise NotAllowed("not_invited", "This round is by invitation only. Ask its organizers.")
    team = team_named(round, name)
    if team and team.invitations.filter(user=user).exists():
        team = round.teams.select_for_update(no_key=True).get(pk=team.pk)
        require_in_good_standing(team)
        require_teams_may_grow(round, team.memberships.count() + 1)
    else:
        team = save_as(Team(round=round), name)
    Membership.objects.create(round=round, team=team, user=user).acceptances.create(terms=terms)
    Invitation.objects.filter(team__round=round, user=user).delete()
    return team, True


@transaction.atomic
def rename_team(round: Round, member: User, name: str) -> Team:
    team = lock_team(round, member)
    _require_open(team.round)
    problems = Problems()
    name = checked_name(name, problems)
    problems.raise_any()
    record(round, member, "Renamed the team", team=team)
    return save_as(team, name)


@transaction.atomic
def leave_team(round: Round, member: User) -> None:
    team = lock_team(lock_round(round), member)
    if team.entries or team.exploits.exists():
        raise Conflict("has_entries", "Your team has submitted, so you can move only by a merge.")
    require_in_good_standing(team)
    record(round, member, "Left the team", team=team)
    team.memberships.filter(user=member).delete()
    if not team.memberships.exists():
        team.delete()


def forget_member(team: Team, member: User) -> None:
    """Removes what could identify a person whose account is being deleted. The round is locked."""
    team.submissions.filter(author=member).update(message="", idempotency_key="")
    alone = not team.memberships.exclude(user=member).exists()
    if alone and not (team.entries or team.exploits.exists()):
        team.memberships.all().delete()
        team.delete()
        return
    if alone:
        for offers in (team.invitations, team.proposed_merges, team.received_merges):
            offers.all().delete()
    if alone or re.search(rf"(?<!\w){re.escape(folded(member.username))}(?!\w)", team.folded_name):
        save_as(team, f"Team {secrets.token_hex(4)}")


def require_in_good_standing(team: Team) -> None:
    if team.disqualified:
        raise NotAllowed("disqualified", f"The team {quoted(team.name)} is disqualified.")


def require_teams_may_grow(round: Round, size: int) -> None:
    _require_open(round)
    if timezone.now() >= round.merges_end:
        raise Conflict("teams_fixed", f"Teams have been fixed since {written(round.merges_end)}.")
    if size > round.max_team_size:
        message = f"That would make {size} people, and a team has {round.max_team_size} at most."
        raise Conflict("team_full", message)


def _require_open(round: Round) -> None:
    if round.state != State.OPEN:
        raise Conflict("not_open", "This round is not open, so its teams cannot change.")


def save_as(team: Team, name: str) -> Team:
    team.name, team.folded_name = name, folded(name)
    try:
        team.save(update_fields=["name", "folded_name"] if team.pk else None)
    except IntegrityError:
        raise Conflict("name_taken", f"Another team is called {quoted(name)}.") from None
    return team


def checked_name(name: str, problems: Problems, field: str = "team") -> str:
    name = checked(name, field, MAX_TEAM_NAME, problems, one_line=True)
    if not folded(name):
        problems.add("Give the team a name." if field == "team" else "Give a name.", field=field)
    return name
