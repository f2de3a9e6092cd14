"""Tells a benchmark's people when a published result crosses one of its thresholds."""

from django.conf import settings
from django.db.models import Q
from django.urls import reverse

from accounts.models import Event, User
from accounts.services.outbox import Mail
from competition.models import Role
from competition.models.rounds import PUBLISHED, WITH_HIDDEN_DATA
from leaderboard.models import Threshold
from leaderboard.services.thresholds import refresh
from perilune.flows.notices import publish_notice


def watch_thresholds(benchmark_id: int) -> None:
    """In the transaction that changed what is published, after the round's own locks."""
    for threshold in Threshold.objects.select_for_update().filter(benchmark=benchmark_id):
        if refresh(threshold):
            _announce(threshold)


def _announce(threshold: Threshold) -> None:
    benchmark = threshold.benchmark
    running = Role.objects.filter(
        round__benchmark=benchmark, round__stored_state__in=PUBLISHED, level__in=WITH_HIDDEN_DATA
    )
    told = User.objects.filter(
        Q(pk__in=benchmark.follows.values("user"))
        | Q(pk__in=running.values("user"))
        | Q(pk=benchmark.keeper_id or 0)
    )
    link = settings.SITE_ADDRESS + reverse("benchmark", args=[benchmark.slug])
    mail = Mail(
        f"threshold:{threshold.pk}:{threshold.crossed}",
        f"{benchmark.title}: a threshold is crossed",
        f'A published result has crossed "{threshold.title}": {threshold.goal}.\n\n{link}\n',
    )
    data = {"benchmark": benchmark.slug, "threshold": threshold.pk, "title": threshold.title}
    publish_notice(told, Event.THRESHOLD, mail, data)
