"""What organizers decide about a team or an entry. The caller has locked the round."""

from django.db.models import F
from django.utils import timezone

from accounts.models import User
from competition.entries import Entry
from competition.errors import Conflict, NotFound
from competition.models import Final, Round, Submission, Team
from competition.selectors.teams import knows_hidden_data, members
from competition.services.record import record, stated
from competition.services.teams import checked_name, save_as
from kinds.problems import Problems


def grant_attempts(team: Team, actor: User, attempts: int, reason: str) -> None:
    Team.objects.filter(pk=team.pk).update(
        extra_granted=F("extra_granted") + attempts, extra_left=F("extra_left") + attempts
    )
    team.refresh_from_db()
    record(team.round, actor, f"Granted {attempts:,} extra attempt(s)", reason, team=team)


def rule_on(subject: Team | Submission, actor: User, reason: str, *, disqualify: bool) -> bool:
    """Disqualifies or reinstates. False if it already stood so."""
    reason = stated(reason)
    subject.refresh_from_db()
    if bool(subject.disqualified) == disqualify:
        return False
    if isinstance(subject, Team) and not disqualify:
        for member in members(subject):
            if knows_hidden_data(member, subject.round):
                message = f"{member.username} has had access to a private copy's hidden data."
                raise Conflict("insider", message)
    subject.disqualified = reason if disqualify else ""
    subject.save(update_fields=["disqualified"])
    team, what = (
        (subject, "the team")
        if isinstance(subject, Team)
        else (subject.team, f"entry #{subject.number}")
    )
    verb = "Disqualified" if disqualify else "Reinstated"
    record(team.round, actor, f"{verb} {what}", reason, team=team)
    return True


def verify(entry: Submission, actor: User, reason: str, *, verified: bool) -> bool:
    """Vouches for a self-reported result, or takes that back. False if it already stood so."""
    if not entry.team.round.scorer.self_reported:
        raise Conflict("not_self_reported", "This round scores its entries itself.")
    reason = stated(reason)
    if bool(entry.verified) == verified:
        return False
    entry.verified = timezone.now() if verified else None
    entry.save(update_fields=["verified"])
    verb = "Verified" if verified else "Took back the verification of"
    record(entry.team.round, actor, f"{verb} entry #{entry.number}", reason, team=entry.team)
    return True


def add_baseline(round: Round, actor: User, name: str, entry: Entry) -> Submission:
    problems = Problems()
    name = checked_name(name, problems, "name")
    problems.raise_any()
    team = save_as(Team(round=round, baseline=True, entries=1), name)
    record(round, actor, "Added a baseline", team=team)
    return team.submissions.create(
        round=round,
        number=1,
        author=actor,
        answers=entry.answers,
        arrived=timezone.now(),
        final=Final.FILLED if round.finals_fixed else Final.NO,
        **vars(entry.note),
    )


def withdraw_baseline(round: Round, actor: User, team_id: int) -> None:
    """Its rows stay, since a worker may be judging it, but its name is free again."""
    if (team := round.teams.filter(pk=team_id, baseline=True, disqualified="").first()) is None:
        raise NotFound("baseline")
    team.disqualified, team.folded_name = "Withdrawn", f"\n{team.pk}"
    team.save()
    record(round, actor, "Withdrew a baseline", team=team)
