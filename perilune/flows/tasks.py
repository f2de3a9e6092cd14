"""The Celery tasks, and waking the workers for them. Each is safe to run any number of times."""

import logging
from typing import Any

from celery import Task, signals
from django.db import connections, transaction

from accounts.services import outbox
from judging.services import worker
from leaderboard.services import refresh_standing
from perilune.celery import app
from perilune.flows.checking import check_and_open

log = logging.getLogger(__name__)


@app.task
def judge(judge_id: int) -> None:
    worker.work_for(judge_id, refresh_standing)


@app.task
def check(round_id: int) -> None:
    check_and_open(round_id)


@app.task
def deliver(notice_id: int) -> None:
    outbox.deliver(notice_id)


def wake(task: "Task[[int], None]", row_id: int) -> None:
    def send() -> None:
        try:
            task.delay(row_id)
        except Exception as error:
            log.warning("The broker cannot be reached (%s). No work is lost.", type(error).__name__)

    transaction.on_commit(send)


@signals.task_postrun.connect
def _return_connection(**_: Any) -> None:
    connections.close_all()


@signals.worker_shutting_down.connect
def _end_shifts(**_: Any) -> None:
    worker.stopping.set()
