"""Invitations and merges: the two ways in which a team grows."""

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import User
from accounts.selectors import user_named
from competition.errors import Conflict, NotFound
from competition.models import Final, Invitation, Merge, Round, Team
from competition.selectors.rounds import may_join
from competition.selectors.teams import merges_of, required_team, team_named, team_of
from competition.services.record import record
from competition.services.teams import lock_team, require_in_good_standing, require_teams_may_grow
from kinds.problems import BadInput, Problem, quoted

MOST_PROPOSALS = 5


def invite(round: Round, member: User, username: str) -> Invitation:
    team = lock_team(round, member)
    if (guest := user_named(username)) is None:
        raise BadInput(Problem(field="username", message=f"Nobody is called {quoted(username)}."))
    if own := team_of(guest, round):
        advice = "" if own == team else " Propose a merge with it instead."
        raise Conflict("already_joined", f"{guest.username} is in {quoted(own.name)}.{advice}")
    if not may_join(guest, team.round):
        raise Conflict("not_invited", f"The organizers have not invited {guest.username}.")
    # Open invitations hold places, which also keeps a team from mailing everyone.
    places = team.memberships.count() + team.invitations.exclude(user=guest).count()
    require_teams_may_grow(team.round, places + 1)
    return team.invitations.get_or_create(user=guest)[0]


def drop_invitation(round: Round, user: User, invitation_id: int) -> None:
    """Declines it, or takes it back."""
    theirs = Q(user=user) | Q(team__memberships__user=user)
    if not Invitation.objects.filter(theirs, pk=invitation_id, team__round=round).delete()[0]:
        raise NotFound("invitation")


def propose_merge(round: Round, member: User, other_name: str) -> Merge:
    team = lock_team(round, member)
    other = team_named(team.round, other_name)
    if other is None or other == team:
        raise BadInput(
            Problem(field="team", message=f"No other team is called {quoted(other_name)}.")
        )
    _require_mergeable(team, other)
    if not team.round.frozen:  # The refusal would show that a rival had entered since the freeze.
        _require_few_entries(team, other)
    if team.proposed_merges.exclude(target=other).count() >= MOST_PROPOSALS:
        message = f"Your team has {MOST_PROPOSALS} open proposals. Withdraw one first."
        raise Conflict("too_many_proposals", message)
    return team.proposed_merges.get_or_create(target=other)[0]


def drop_merge(round: Round, member: User, merge_id: int) -> None:
    """Declines it, or takes it back."""
    if not merges_of(required_team(member, round)).filter(pk=merge_id).delete()[0]:
        raise NotFound("proposal")


@transaction.atomic(savepoint=False)
def accept_merge(round: Round, member: User, merge_id: int) -> tuple[Team, Team]:
    """The team that stays, and the emptied one for the caller to delete. The round is locked."""
    emptied = lock_team(round, member)
    if (merge := emptied.received_merges.filter(pk=merge_id).first()) is None:
        raise NotFound("proposal")
    kept = round.teams.select_for_update().get(pk=merge.proposer_id)
    _require_mergeable(kept, emptied)
    _require_few_entries(kept, emptied)
    both = round.teams.filter(pk__in=[kept.pk, emptied.pk])
    if (
        sum(team.submissions.filter(final=Final.PICKED).count() for team in both)
        > round.final_picks
    ):
        for team in both:
            team.submissions.update(final=Final.NO)
    taken_keys = kept.submissions.values("idempotency_key")
    emptied.submissions.filter(idempotency_key__in=taken_keys).update(idempotency_key="")
    emptied.submissions.update(team=kept, number=F("number") + kept.entries)
    emptied.memberships.update(team=kept)
    kept.entries += emptied.entries
    kept.extra_granted += emptied.extra_granted
    kept.extra_left += emptied.extra_left
    kept.save(update_fields=["entries", "extra_granted", "extra_left"])
    record(round, member, f"Merged team {emptied.pk} into this one", team=kept)
    return kept, emptied


def _require_mergeable(one: Team, other: Team) -> None:
    require_in_good_standing(one)
    require_in_good_standing(other)
    require_teams_may_grow(one.round, one.memberships.count() + other.memberships.count())


def _require_few_entries(one: Team, other: Team) -> None:
    round = one.round
    first_day = max(round.opens, round.published_at or round.opens).date()
    days = max((timezone.now().date() - first_day).days + 1, 0)
    allowed = days * round.daily_limit + one.extra_granted + other.extra_granted
    if (joint := one.entries + other.entries) > allowed:
        raise Conflict(
            "too_many_entries",
            f"Together you have {joint:,} entries, and one team could have made {allowed:,}.",
        )
