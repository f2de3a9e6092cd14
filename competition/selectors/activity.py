"""What a round's organizers and observers see of how it is going."""

from dataclasses import dataclass
from datetime import UTC, date, timedelta

from django.db.models import Count, Prefetch, QuerySet
from django.db.models.functions import TruncDate

from competition.models import AuditEvent, Membership, Round, Submission, Team
from competition.selectors.rounds import Viewer, require_organizer, require_role
from competition.selectors.teams import entrant_teams, teams_matching


@dataclass(frozen=True)
class Activity:
    teams: int
    people: int
    entries: int
    by_day: list[tuple[date, int]]


def visible_activity(viewer: Viewer, round: Round) -> Activity:
    require_role(viewer, round)
    entries = Submission.objects.filter(team__in=entrant_teams(round)).order_by()
    counts = dict(entries.values_list(TruncDate("arrived", tzinfo=UTC)).annotate(Count("pk")))
    days = range((max(counts) - min(counts)).days + 1 if counts else 0)
    return Activity(
        teams=entrant_teams(round).count(),
        people=Membership.objects.filter(round=round).count(),
        entries=sum(counts.values()),
        by_day=[(day, counts.get(day, 0)) for day in (min(counts) + timedelta(n) for n in days)],
    )


def visible_record(viewer: Viewer, round: Round) -> QuerySet[AuditEvent]:
    require_role(viewer, round)
    return round.events.select_related("actor", "team", "person")


def visible_teams(viewer: Viewer, round: Round, search: str = "") -> QuerySet[Team]:
    require_organizer(viewer, round)
    people = Prefetch("memberships", Membership.objects.select_related("user").order_by("pk"))
    return teams_matching(round, search).order_by("folded_name").prefetch_related(people)
