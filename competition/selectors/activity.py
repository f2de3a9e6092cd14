"""What a round's organizers and observers see of how it is going."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from django.core.cache import cache
from django.db.models import Count, Prefetch, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from competition.models import AuditEvent, Membership, Round, Submission, Team
from competition.selectors.rounds import Viewer, require_organizer, require_role
from competition.selectors.teams import entrant_teams, teams_matching

# Long enough for every entry that had arrived by then to be stored.
SETTLED = timedelta(minutes=30)


@dataclass(frozen=True)
class Activity:
    teams: int
    people: int
    entries: int
    by_day: list[tuple[date, int]]


class Entries:
    """A round's entries for a paginator, the latest first. Its teams know how many they are."""

    def __init__(self, round: Round, search: str = "") -> None:
        self._teams = teams_matching(round, search) if search else entrant_teams(round)
        self._all = round.submissions.filter(team__in=self._teams) if search else _entries(round)

    def __len__(self) -> int:
        return int(self._teams.aggregate(n=Sum("entries", default=0))["n"])

    def __getitem__(self, places: slice) -> list[Submission]:
        shown = Submission.objects.filter(
            pk__in=list(self._all.values_list("pk", flat=True)[places])
        )
        shown = shown.select_related("team__round", "author")
        return list(shown.defer("answers", "team__round__overview"))


def visible_activity(viewer: Viewer, round: Round) -> Activity:
    require_role(viewer, round)
    counts = _entries_by_day(round)
    days = range((max(counts) - min(counts)).days + 1 if counts else 0)
    return Activity(
        teams=entrant_teams(round).count(),
        people=Membership.objects.filter(round=round).count(),
        entries=sum(counts.values()),
        by_day=[(day, counts.get(day, 0)) for day in (min(counts) + timedelta(n) for n in days)],
    )


def _entries(round: Round) -> QuerySet[Submission]:
    baselines = list(round.teams.filter(baseline=True).values_list("pk", flat=True))
    return round.submissions.exclude(team__in=baselines)


def _entries_by_day(round: Round) -> Counter[date]:
    """Entries are never removed, so those of past hours are counted once and remembered."""

    def counted(**when: datetime) -> Counter[date]:
        days = _entries(round).filter(**when).values_list(TruncDate("arrived", tzinfo=UTC))
        return Counter(dict(days.order_by().annotate(n=Count("*"))))

    key = f"entries-by-day:{round.pk}:{round.family}"
    until, past = cache.get(key, (datetime.fromtimestamp(0, UTC), Counter()))
    if (settled := timezone.now() - SETTLED) > until + SETTLED:
        until, past = settled, past + counted(arrived__gte=until, arrived__lt=settled)
        cache.set(key, (until, past), timeout=None)
    return counted(arrived__gte=until) + Counter(past)


def visible_record(viewer: Viewer, round: Round) -> QuerySet[AuditEvent]:
    require_role(viewer, round)
    return round.events.select_related("actor", "team", "person")


def visible_teams(viewer: Viewer, round: Round, search: str = "") -> QuerySet[Team]:
    require_organizer(viewer, round)
    people = Prefetch("memberships", Membership.objects.select_related("user").order_by("pk"))
    return teams_matching(round, search).order_by("folded_name").prefetch_related(people)
