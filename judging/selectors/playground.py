from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from competition.models import Team
from competition.times import utc_day
from judging.models import Trial, TrialState

CLAIM = timedelta(seconds=50)


def tries_left(team: Team) -> int:
    # Counted by member, so that leaving a team and making another starts nothing afresh.
    start, _ = utc_day(timezone.now())
    today = team.round.trials.filter(user__memberships__team=team, created__gte=start)
    return max(team.round.playground_limit - today.exclude(state=TrialState.FAILED).count(), 0)


def unclaimed_trials() -> QuerySet[Trial]:
    free = Q(claimed=None) | Q(claimed__lt=timezone.now() - CLAIM)
    return Trial.objects.filter(free, state=TrialState.QUEUED).order_by("created")
