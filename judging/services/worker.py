"""What a worker does when it is woken for a judge."""

import asyncio
import logging
import threading

from judging.judges.base import Cause, Usage
from judging.judges.caller import JudgeDown
from judging.models import Grading
from judging.selectors.queue import next_to_serve
from judging.services import budgets, health, leases
from judging.services.buyer import Buyer
from judging.services.claims import OnScored
from judging.services.connecting import Connection, connect
from judging.services.database import Database
from judging.services.shift import Shift

log = logging.getLogger(__name__)

stopping = threading.Event()


def work_for(judge_id: int, on_scored: OnScored) -> None:
    """Judges until the queue is empty, the judge fails or the process stops."""
    with Database() as database:
        asyncio.run(_work_or_pause(database, judge_id, on_scored))


async def _work_or_pause(database: Database, judge_id: int, on_scored: OnScored) -> None:
    if (grading := await database(next_to_serve, judge_id)) is None:
        return
    try:
        async with connect(database, grading.judge) as connection:
            if await _ready(database, connection, grading):
                await _work(database, connection, judge_id, on_scored)
    except* JudgeDown as raised:
        down = next(error for error in raised.exceptions if isinstance(error, JudgeDown))
        await database(health.pause, judge_id, down.cause, down.retry_after)
    except* leases.LeaseLost:
        log.warning("A lease ran out before it was renewed. Its work is queued again.")


async def _ready(database: Database, connection: Connection, grading: Grading) -> bool:
    """Probes a judge that is paused or not yet downloaded, and resumes it if it answers."""
    if not grading.judge.paused:
        if connection.judge.installed:
            return True
        await database(health.pause, grading.judge_id, Cause.DOWNLOADING)
    # Probes can go on for days, so a budget pays for them too.
    if not await database(budgets.admit, grading.round, 1):
        return False
    usage = Usage()
    try:
        await connection.caller.probe(usage)
    finally:
        await database(budgets.charge, grading.round_id, usage, connection.settings)
    await database(health.resume, grading.judge)
    return True


async def _work(
    database: Database, connection: Connection, judge_id: int, on_scored: OnScored
) -> None:
    lease_id = await database(leases.take, judge_id)
    try:
        await Shift(
            database=database,
            lease_id=lease_id,
            judge_id=judge_id,
            settings=connection.settings,
            buyer=Buyer(connection.caller, connection.judge.concurrency),
            on_scored=on_scored,
        ).work(stopping)
    finally:
        await database(leases.release, lease_id)
