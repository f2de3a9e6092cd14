from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import User
from competition.errors import NotAllowed, NotFound
from competition.models import Copy, Round, Split, Submission, Team
from competition.selectors.rounds import Viewer, live_copies, runs


@dataclass(frozen=True)
class Allowance:
    limit: int
    left: int
    restarts: datetime


def team_of(viewer: Viewer, round: Round) -> Team | None:
    if not isinstance(viewer, User):
        return None
    return round.teams.filter(memberships__user=viewer).first()


def required_team(viewer: Viewer, round: Round) -> Team:
    if team := team_of(viewer, round):
        return team
    raise NotAllowed("not_joined", "Join this round with a team first.")


def allowance(team: Team, at: datetime) -> Allowance:
    start = datetime.combine(at.astimezone(UTC).date(), time.min, UTC)
    restarts = start + timedelta(days=1)
    used = team.submissions.filter(arrived__gte=start, arrived__lt=restarts).count()
    limit = team.round.daily_limit
    return Allowance(limit, max(limit - used, 0), restarts)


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
    """True for whoever runs this round, or any other that holds one of its private copies."""
    private = live_copies(round).filter(split=Split.PRIVATE).values("fingerprint")
    return Copy.objects.filter(test_set__round__roles__user=user, fingerprint__in=private).exists()


def listed_submissions(team: Team) -> QuerySet[Submission]:
    return team.submissions.select_related("author").defer("answers")
