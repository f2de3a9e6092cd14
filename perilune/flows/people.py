"""What organizers decide about people, teams and entries."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from accounts.models import User
from competition.entries import Entry
from competition.errors import NotFound
from competition.models import Round, State, Submission, Team
from competition.selectors.rounds import require_role
from competition.selectors.teams import entrant_teams
from competition.services import roles, rulings
from competition.services.rounds import lock_round, locked_by, require_state
from judging.selectors.gradings import required_grading
from judging.services.gradings import queue_finals
from perilune.flows import notices
from perilune.flows.results import recount, settle_awards
from perilune.flows.revealing import forget_archive
from perilune.flows.submitting import have_scored


@transaction.atomic
def set_role(actor: User, round: Round, username: str, role: str) -> None:
    roles.set_role(locked_by(actor, round), actor, username, role)


@transaction.atomic
def remove_role(actor: User, round: Round, id: int) -> None:
    require_role(actor, round)
    roles.remove_role(lock_round(round), actor, id)


@transaction.atomic
def add_guests(actor: User, round: Round, usernames: Iterable[str]) -> None:
    round = locked_by(actor, round, entries_go_on=True)
    invited = roles.add_guests(round, actor, usernames)
    if round.published:  # A draft's guests are told when it opens.
        notices.invited_to_the_round(round, invited)


@transaction.atomic
def remove_guest(actor: User, round: Round, id: int) -> None:
    roles.remove_guest(locked_by(actor, round), actor, id)


@transaction.atomic
def grant_attempts(actor: User, round: Round, id: int, attempts: int, reason: str = "") -> Team:
    round = locked_by(actor, round)
    require_state(round, State.OPEN)
    team = _team(round, id)
    rulings.grant_attempts(team, actor, attempts, reason)
    notices.attempts_granted(team, attempts)
    return team


@transaction.atomic
def rule_on_team(actor: User, round: Round, id: int, reason: str, disqualify: bool) -> Team:
    team = _team(locked_by(actor, round), id)
    _rule(actor, team, team, reason, disqualify)
    return team


@transaction.atomic
def rule_on_entry(actor: User, round: Round, id: UUID, reason: str, disqualify: bool) -> Submission:
    entry = _entry(locked_by(actor, round), id)
    _rule(actor, entry.team, entry, reason, disqualify)
    return entry


@transaction.atomic
def verify_entry(actor: User, round: Round, id: UUID, reason: str, verified: bool) -> Submission:
    entry = _entry(round := locked_by(actor, round), id)
    if rulings.verify(entry, actor, reason, verified=verified):
        recount(round, [entry.pk], only=entry.team)
        notices.verified(entry, reason)
        if entry.final:
            settle_awards(round, actor, new_ranking=True)
        forget_archive(round)
    return entry


@transaction.atomic
def add_baseline(actor: User, round: Round, name: str, entry: Entry) -> Submission:
    round = locked_by(actor, round)
    require_state(round, State.OPEN, State.CLOSED)
    submission = rulings.add_baseline(round, actor, name, entry)
    have_scored(submission)
    if round.finals_fixed:
        queue_finals(required_grading(round), [[submission.pk]])
    return submission


@transaction.atomic
def withdraw_baseline(actor: User, round: Round, id: int) -> None:
    rulings.withdraw_baseline(locked_by(actor, round), actor, id)


def _rule(actor: User, team: Team, subject: Team | Submission, reason: str, out: bool) -> None:
    if rulings.rule_on(subject, actor, reason, disqualify=out):
        recount(team.round, list(team.submissions.values_list("pk", flat=True)), only=team)
        notices.ruled(team, subject, reason)
        settle_awards(team.round, actor, new_ranking=True)


def _entry(round: Round, entry_id: UUID) -> Submission:
    if entry := Submission.objects.filter(pk=entry_id, team__in=entrant_teams(round)).first():
        entry.team = _team(round, entry.team_id)
        return entry
    raise NotFound("submission")


def _team(round: Round, team_id: int) -> Team:
    if team := entrant_teams(round).filter(pk=team_id).first():
        return team
    raise NotFound("team")
