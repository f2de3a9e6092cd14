"""What a worker does when it is woken for a judge."""

import asyncio
import logging
import threading
from contextlib import AsyncExitStack

from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models.functions import Now

from judging.judges.base import Cause, Usage
from judging.judges.caller import Caller, JudgeDown
from judging.judges.specs import JudgeSettings, build_judge
from judging.models import Grading
from judging.selectors.queue import claimable
from judging.services import budgets, health, leases
from judging.services.buyer import Buyer
from judging.services.claims import OnScored
from judging.services.database import Database
from judging.services.pacing import Pacer
from judging.services.shift import Shift

log = logging.getLogger(__name__)

stopping = threading.Event()
_lock = threading.Lock()
# The judges that this process is working for, and whether each was woken again meanwhile.
_woken_again: dict[int, bool] = {}


def work_for(judge_id: int, on_scored: OnScored) -> None:
    """Judges until the queue is empty. A process runs one shift for a judge at a time."""
    with _lock:
        running = judge_id in _woken_again
        _woken_again[judge_id] = running
    again = not running
    while again:
        try:
            with Database() as database:
                asyncio.run(_run_shift(database, judge_id, on_scored))
        except* leases.LeaseLost:
            log.warning("A lease ran out before it was renewed. Its work is queued again.")
        except* DatabaseError as errors:
            # The type alone, since a database's message can quote a row.
            log.warning("Judging waits for the database (%s).", type(errors.exceptions[0]).__name__)
        except* Exception:
            log.exception("Judging stopped unexpectedly. Its work is queued again.")
        with _lock:
            if again := _woken_again.pop(judge_id) and not stopping.is_set():
                _woken_again[judge_id] = False


def _next_in_line(judge_id: int) -> Grading | None:
    """The grading of some work that waits for this judge, unless the judge is to be left alone."""
    rested = Grading.objects.select_related("judge", "round").exclude(judge__probe_at__gt=Now())
    return rested.filter(pk__in=claimable(judge_id).values("grading")[:1]).first()


async def _probe(
    database: Database, caller: Caller, grading: Grading, judge: JudgeSettings
) -> bool:
    """Resumes the judge if it works. Probes can go on for days, so a budget pays for them too."""
    if not await database(budgets.admit, grading.round, 1):
        return False
    usage = Usage()
    try:
        await caller.probe(usage)
    finally:
        await database(budgets.charge, grading.round_id, usage, judge)
    await database(health.resume, grading.judge)
    return True


async def _run_shift(database: Database, judge_id: int, on_scored: OnScored) -> None:
    grading = await database(_next_in_line, judge_id)
    if grading is None:
        return
    version = grading.judge
    configured = settings.JUDGES.get(version.name)
    if configured is None or not configured.can_run(version.recipe):
        await database(health.pause, judge_id, Cause.NOT_CONFIGURED)
        return
    judge = build_judge(version.recipe, configured)
    rate = configured.calls_per_minute
    caller = Caller(judge, Pacer(database, version.name, rate) if rate else None)
    async with AsyncExitStack() as cleanup:
        cleanup.push_async_callback(judge.close)
        try:
            ready = judge.installed and not version.paused
            if not (ready or version.paused):
                await database(health.pause, judge_id, Cause.DOWNLOADING)
            if not (ready or await _probe(database, caller, grading, configured)):
                return
            lease_id = await database(leases.take, judge_id)
            cleanup.push_async_callback(database, leases.release, lease_id)
            await Shift(
                database=database,
                lease_id=lease_id,
                judge_id=judge_id,
                settings=configured,
                buyer=Buyer(caller, judge.concurrency),
                on_scored=on_scored,
            ).work(stopping)
        except* JudgeDown as raised:
            down = next(error for error in raised.exceptions if isinstance(error, JudgeDown))
            await database(health.pause, judge_id, down.cause, down.retry_after)
