"""Stores a bundle as a draft round."""

import re

from django.db import IntegrityError, transaction

from accounts.models import User
from competition.bundle import Bundle
from competition.errors import Conflict
from competition.models import Acceptance, Benchmark, Guest, Level, Membership, Round, Team
from competition.round_file import RoundFile
from competition.selectors.rounds import PLAIN_SETTINGS, current_terms
from competition.selectors.teams import entrant_teams
from competition.services.record import record
from competition.services.roles import grant_role
from competition.services.test_sets import store_test_set


@transaction.atomic
def store_round(bundle: Bundle, owner: User, source: Round | None = None) -> Round:
    round = Round(overview=bundle.overview)
    if source:
        round.family = source.family
    save_settings(round, bundle.round, owner)
    round.terms.create(version=1, text=bundle.terms)
    grant_role(round, owner, Level.OWNER)
    store_test_set(round, bundle.test_set, version=1)
    record(
        round, owner, f'Cloned the round from "{source.slug}"' if source else "Created the round"
    )
    return round


def save_settings(round: Round, settings: RoundFile, actor: User) -> None:
    title = re.sub("[-_]+", " ", settings.benchmark).title()
    round.benchmark, _ = Benchmark.objects.get_or_create(
        slug=settings.benchmark, defaults={"title": title, "keeper": actor}
    )
    round.options, round.judge_name = settings.options, settings.judge
    round.prizes = [str(amount) for amount in settings.prizes]
    for name in PLAIN_SETTINGS:
        setattr(round, name, getattr(settings, name))
    try:
        round.save()
    except IntegrityError:
        message = f'A round with the slug "{settings.slug}" exists. Choose another.'
        raise Conflict("slug_taken", message) from None


def carry_people(source: Round, successor: Round) -> None:
    """Its roles, guests and teams. Those who had accepted the terms need not do so again."""
    for role in source.roles.select_related("user"):
        grant_role(successor, role.user, role.level)
    guests = source.guests.values_list("user", flat=True)
    Guest.objects.bulk_create(Guest(round=successor, user_id=user) for user in guests)
    teams = list(entrant_teams(source).exclude(memberships=None).order_by("pk"))
    carried = Team.objects.bulk_create(
        Team(
            round=successor,
            name=one.name,
            folded_name=one.folded_name,
            disqualified=one.disqualified,
        )
        for one in teams
    )
    new_team = {old.pk: new for old, new in zip(teams, carried, strict=True)}
    memberships = Membership.objects.bulk_create(
        Membership(round=successor, team=new_team[team], user_id=user)
        for team, user in Membership.objects.filter(round=source).values_list("team", "user")
    )
    # The version goes on counting, so that whoever had not accepted it must still do so.
    successor.terms_version = source.terms_version
    successor.save()
    successor.terms.update(version=source.terms_version)
    terms = current_terms(successor)
    accepted = dict(
        Acceptance.objects.filter(terms=current_terms(source)).values_list(
            "membership__user", "accepted"
        )
    )
    Acceptance.objects.bulk_create(
        Acceptance(membership=one, terms=terms, accepted=accepted[one.user_id])
        for one in memberships
        if one.user_id in accepted
    )
