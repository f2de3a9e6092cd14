from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from accounts.models import User
from accounts.prepared import first, prepared
from competition.errors import NotAllowed, NotFound
from competition.models import (
    Acceptance,
    Final,
    Invitation,
    Merge,
    Round,
    Split,
    Submission,
    Team,
)
from competition.selectors.rounds import Viewer, live_copies, runs
from competition.selectors.test_sets import prints_of
from competition.times import utc_day, written
from kinds.text import JOINERS, normalized

_INVISIBLE = JOINERS + "\u115f\u1160\u2800\u3164\uffa0\u034f\ufe0e\ufe0f"


@dataclass(frozen=True)
class Allowance:
    limit: int
    left: int
    extra: int  # Of those left, how many are an organizer's grant.
    restarts: datetime


def team_of(viewer: Viewer, round: Round) -> Team | None:
    if not isinstance(viewer, User):
        return None
    if team := first(_team(round.pk, viewer.pk)):
        team.round = round
    return team


def teams_with(round_id: int, member_id: int) -> QuerySet[Team]:
    return Team.objects.filter(memberships__round=round_id, memberships__user=member_id)


_team = prepared(teams_with)


def required_team(viewer: Viewer, round: Round) -> Team:
    if team := team_of(viewer, round):
        return team
    raise NotAllowed("not_joined", "Join this round with a team first.")


def allowance(team: Team, at: datetime) -> Allowance:
    start, restarts = utc_day(at)
    used, limit = sum(_entries_between(team.pk, start, restarts)), team.round.daily_limit
    return Allowance(limit, max(limit - used, 0) + team.extra_left, team.extra_left, restarts)


@prepared
def _entries_between(team_id: int, start: datetime, end: datetime) -> QuerySet[Submission, int]:
    entries = Submission.objects.filter(team=team_id, arrived__gte=start, arrived__lt=end)
    return entries.order_by().values("team").annotate(n=Count("*")).values_list("n", flat=True)


def visible_submission(user: User, submission_id: UUID) -> Submission:
    found = (
        Submission.objects.select_related("team__round", "author").filter(pk=submission_id).first()
    )
    if found and (
        found.team.memberships.filter(user=user).exists() or runs(user, found.team.round)
    ):
        return found
    raise NotFound("submission")


def knows_hidden_data(user: User, round: Round) -> bool:
    """True for whoever has ever run a round that held one of this round's private copies."""
    private = prints_of(live_copies(round).filter(split=Split.PRIVATE))
    return user.accesses.filter(fingerprint__in=private).exists()


def has_accepted_terms(user: Viewer, round: Round) -> bool:
    """For a member of a team, who accepted some version on joining."""
    own = {"membership__round": round, "membership__user": user.pk or 0}
    version = round.terms_version
    return version == 1 or Acceptance.objects.filter(terms__version=version, **own).exists()


def counting(round: Round, prefix: str = "") -> Q:
    """The submissions that can rank. `prefix` leads to them from another model."""
    rules: dict[str, object] = {
        "disqualified": "",
        "team__disqualified": "",
        "team__baseline": False,
    }
    if round.cutoff:
        rules["arrived__lt"] = round.cutoff
    return Q(**{prefix + name: value for name, value in rules.items()})


def why_uncounted(submission: Submission, round: Round) -> str | None:
    if reason := submission.team.disqualified:
        return f"The team is disqualified: {reason}"
    if reason := submission.disqualified:
        return f"The entry is disqualified: {reason}"
    if round.cutoff and submission.arrived >= round.cutoff:
        return f"Only entries from before {written(round.cutoff)} count."
    return "A baseline takes no rank." if submission.team.baseline else None


def unverified_finals(round: Round) -> QuerySet[Submission]:
    return round.submissions.filter(counting(round), verified=None).exclude(final=Final.NO)


def entrant_teams(round: Round) -> QuerySet[Team]:
    return round.teams.filter(baseline=False)


def teams_matching(round: Round, search: str) -> QuerySet[Team]:
    return entrant_teams(round).filter(folded_name__contains=folded(search))


def baseline_entries(round: Round) -> QuerySet[Submission]:
    shown = round.teams.filter(baseline=True, disqualified="")
    return Submission.objects.filter(team__in=shown).select_related("team__round", "author")


def listed_submissions(team: Team) -> QuerySet[Submission]:
    return team.submissions.select_related("author").defer("answers")


def folded(name: str) -> str:
    """Equal for team names that a reader would take for the same."""
    visible = "".join(mark for mark in name if mark not in _INVISIBLE)
    return " ".join(normalized("NFKC", visible).casefold().split())


def team_named(round: Round, name: str) -> Team | None:
    return entrant_teams(round).filter(folded_name=folded(name)).first()


def members(team: Team) -> QuerySet[User]:
    return User.objects.filter(memberships__team=team).order_by("username")


def invitations_to(user: User, round: Round) -> QuerySet[Invitation]:
    return user.invitations.filter(team__round=round).select_related("team", "user")


def merges_of(team: Team) -> QuerySet[Merge]:
    both_ways = Merge.objects.filter(Q(proposer=team) | Q(target=team))
    return both_ways.select_related("proposer", "target")


def previous_submission(submission: Submission) -> Submission | None:
    earlier = Q(arrived__lt=submission.arrived) | Q(
        arrived=submission.arrived, number__lt=submission.number
    )
    return submission.team.submissions.filter(earlier).first()
