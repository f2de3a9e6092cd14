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
from judging.judges.specs import build_judge
from judging.models import JudgeVersion
from judging.selectors.queue import claimable
from judging.services import health, leases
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


def _due(judge_id: int) -> JudgeVersion | None:
    version = JudgeVersion.objects.filter(pk=judge_id).exclude(probe_at__gt=Now()).first()
    return version if version and claimable(judge_id).exists() else None


async def _run_shift(database: Database, judge_id: int, on_scored: OnScored) -> None:
    version = await database(_due, judge_id)
    if version is None:
        return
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
            if not (version.paused or judge.installed):
                await database(health.pause, judge_id, Cause.DOWNLOADING)
            if version.paused or not judge.installed:
                await caller.probe(Usage())
                await database(health.resume, version)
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
