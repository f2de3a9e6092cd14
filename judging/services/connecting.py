from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from judging.judges.base import Cause, Judge, JudgeFault, Pair
from judging.judges.caller import Caller, JudgeDown
from judging.judges.specs import JudgeSettings, build_judge
from judging.models import JudgeVersion
from judging.selectors.judges import configured_judge
from judging.services.database import Database
from judging.services.pacing import Pacer


@dataclass(frozen=True)
class Connection:
    judge: Judge
    caller: Caller[Pair, bool]
    settings: JudgeSettings


@asynccontextmanager
async def connect(database: Database, version: JudgeVersion) -> AsyncIterator[Connection]:
    """A pinned judge, under the retry policy and the shared rate limit. Raises `JudgeDown`."""
    configured = configured_judge(version.name)
    if configured is None or not configured.can_run(version.recipe):
        raise JudgeDown(JudgeFault(Cause.NOT_CONFIGURED))
    judge = build_judge(version.recipe, configured)
    rate = configured.calls_per_minute
    try:
        yield Connection(
            judge, Caller(judge, Pacer(database, version.name, rate) if rate else None), configured
        )
    finally:
        await judge.close()
