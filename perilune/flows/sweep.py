"""Finds the work that no message announced, or that a dead process dropped. Safe to run twice."""

import logging
import threading
from functools import partial

from django.db import Error as DatabaseError
from django.db import connections
from django.utils import timezone

from accounts.selectors import due_notices
from competition.models import Round
from competition.models.rounds import RUNNING
from competition.services.rounds import unclaimed_checks
from judging.selectors.checkups import unclaimed_checkups
from judging.selectors.playground import unclaimed_trials
from judging.selectors.queue import judges_with_work
from judging.selectors.versions import unclaimed_versions
from judging.services import leases
from leaderboard.selectors.second_opinions import rounds_to_advise
from perilune.celery import has_room, prune_delivered
from perilune.flows import tasks
from perilune.flows.alerting import mail_alerts
from perilune.flows.award_notices import mail_reminders
from perilune.flows.closing import fix_finals
from perilune.flows.revealing import rounds_to_pack

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 1


def sweep() -> None:
    if lost := leases.release_expired():
        log.warning("%d worker(s) went silent. Their work is queued again.", lost)
    for round in Round.objects.filter(
        stored_state__in=RUNNING, closes__lte=timezone.now(), finals_fixed=None
    ):
        fix_finals(round)
    mail_alerts()
    mail_reminders()
    checks = Round.objects.filter(unclaimed_checks()).values_list("pk", flat=True)
    wakes = [partial(tasks.wake, tasks.check, round_id) for round_id in checks]
    wakes += [partial(tasks.wake, tasks.prepare, one.pk) for one in unclaimed_versions()]
    wakes += [partial(tasks.wake, tasks.check_late, one.pk) for one in unclaimed_checkups()[:1]]
    wakes += [partial(tasks.wake, tasks.advise, round_id) for round_id in rounds_to_advise()]
    wakes += [partial(tasks.wake, tasks.judge, judge_id) for judge_id in judges_with_work()]
    for task, rows in (
        (tasks.try_out, unclaimed_trials()),
        (tasks.deliver, due_notices()),
        (tasks.pack, rounds_to_pack()),
    ):
        if rows.exists():
            wakes.append(partial(tasks.wake, task))
    if wakes and has_room():
        for wake in wakes:
            wake()
    prune_delivered()


def keep_sweeping(stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            sweep()
        except DatabaseError as error:
            log.warning("The sweep waits for the database (%s).", type(error).__name__)
            connections.close_all()
        stop.wait(INTERVAL_SECONDS)
