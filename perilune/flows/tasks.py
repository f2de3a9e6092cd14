"""The Celery tasks, and waking the workers for them. Each is safe to run any number of times."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from celery import Task, signals
from django.db import Error as DatabaseError
from django.db import connections, transaction

from accounts.services import outbox
from judging.services import playground, worker
from perilune.celery import app
from perilune.flows import revealing, second_opinions
from perilune.flows.checking import check_and_open, finish_checkup, prepare_version
from perilune.flows.scoring import publish_score

log = logging.getLogger(__name__)

REST_SECONDS = 0.1

_lock = threading.Lock()
# The judges that were just woken, and whether an entry has come for each since.
_asked_again: dict[int, bool] = {}
# The work that this process is doing, and whether each was woken again meanwhile.
_woken_again: dict[str, bool] = {}


@app.task
def judge(judge_id: int) -> None:
    _alone(f"Judging {judge_id}", lambda: worker.work_for(judge_id, publish_score))


@app.task
def check(round_id: int) -> None:
    _alone(f"Checking round {round_id}", lambda: check_and_open(round_id))


@app.task
def prepare(grading_id: int) -> None:
    _alone(f"Preparing version {grading_id}", lambda: prepare_version(grading_id))


@app.task
def check_late(checkup_id: int) -> None:
    _alone("Late checks", lambda: finish_checkup(checkup_id))


@app.task
def advise(round_id: int) -> None:
    _alone(f"A second opinion on round {round_id}", lambda: second_opinions.advise(round_id))


@app.task
def try_out() -> None:
    _alone("The playground", playground.run_trials)


@app.task
def pack() -> None:
    _alone("Packing archives", revealing.pack_ahead)


@app.task
def deliver() -> None:
    _alone("The outbox", outbox.deliver_due)


def wake(task: "Task[Any, None]", *ids: int) -> None:
    transaction.on_commit(lambda: _send(task, *ids))


def wake_for_an_entry(judge_id: int) -> None:
    """In a rush, one wake-up serves all the entries of a tenth of a second."""
    transaction.on_commit(lambda: _send_and_rest(judge_id))


def _send(task: "Task[Any, None]", *ids: int) -> None:
    try:
        task.delay(*ids)
    except Exception as error:
        log.warning("The broker cannot be reached (%s). No work is lost.", type(error).__name__)


def _send_and_rest(judge_id: int) -> None:
    def end_the_rest() -> None:
        with _lock:
            again = _asked_again.pop(judge_id)
        if again:
            _send_and_rest(judge_id)

    with _lock:
        resting = _asked_again[judge_id] = judge_id in _asked_again
    if not resting:
        _send(judge, judge_id)
        rest = threading.Timer(REST_SECONDS, end_the_rest)
        rest.daemon = True
        rest.start()


def _alone(name: str, work: Callable[[], None]) -> None:
    """One thread for each kind of work, so that a slow kind cannot crowd out the others."""
    with _lock:
        running = name in _woken_again
        _woken_again[name] = running
    again = not running
    while again:
        try:
            work()
        except* DatabaseError as errors:
            # The type alone, since a database's message can quote a row.
            log.warning(
                "%s waits for the database (%s).", name, type(errors.exceptions[0]).__name__
            )
        except* Exception:
            log.exception("%s stopped unexpectedly, and will be taken up again.", name)
        with _lock:
            if again := _woken_again.pop(name) and not worker.stopping.is_set():
                _woken_again[name] = False


@signals.task_postrun.connect
def _return_connection(**_: Any) -> None:
    connections.close_all()


@signals.worker_shutting_down.connect
def _end_shifts(**_: Any) -> None:
    worker.stopping.set()
