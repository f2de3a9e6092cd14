"""Finds the work that no message announced, or that a dead process dropped. Safe to run twice."""

import logging
import threading

from django.db import Error as DatabaseError
from django.db import connections
from django.utils import timezone

from accounts.selectors import due_notices
from competition.models import Round, State
from competition.services.rounds import unclaimed_checks
from judging.selectors.queue import judges_with_work
from judging.services import leases
from perilune.celery import has_room, prune_delivered
from perilune.flows import tasks
from perilune.flows.alerting import mail_alerts
from perilune.flows.closing import fix_finals

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 1
NOTICES_A_SWEEP = 20


def sweep() -> None:
    if lost := leases.release_expired():
        log.warning("%d worker(s) went silent. Their work is queued again.", lost)
    for round in Round.objects.filter(
        stored_state__in=(State.OPEN, State.CLOSED), closes__lte=timezone.now(), finals_fixed=None
    ):
        fix_finals(round)
    mail_alerts()
    checks = Round.objects.filter(unclaimed_checks()).values_list("pk", flat=True)
    work = [
        *((tasks.check, round_id) for round_id in checks),
        *((tasks.judge, judge_id) for judge_id in judges_with_work()),
        *((tasks.deliver, notice_id) for notice_id in due_notices(NOTICES_A_SWEEP)),
    ]
    if work and has_room():
        for task, row_id in work:
            tasks.wake(task, row_id)
    prune_delivered()


def keep_sweeping(stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            sweep()
        except DatabaseError as error:
            log.warning("The sweep waits for the database (%s).", type(error).__name__)
            connections.close_all()
        stop.wait(INTERVAL_SECONDS)
