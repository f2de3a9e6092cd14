"""Asks a model a whole list of questions, from one process and with no database."""

import asyncio
import time
from collections.abc import Callable, Iterable

from judging.judges.base import Model, Question, Usage
from judging.judges.caller import Answer, Caller
from judging.judges.gate import Pace
from judging.judges.specs import JudgeSettings


def paced(model: Model[Question, Answer], settings: JudgeSettings) -> Caller[Question, Answer]:
    rate = settings.calls_per_minute
    return Caller(model, _even_pace(rate) if rate else None)


async def ask_each(
    caller: Caller[Question, Answer],
    questions: Iterable[Question],
    usage: Usage,
    on_answer: Callable[[int, Answer | None], None],
) -> None:
    """Hands on each answer as it comes, with its question's place. Raises `JudgeDown`."""
    unasked = enumerate(questions)

    async def keep_asking() -> None:
        for place, question in unasked:
            on_answer(place, await caller.answer(question, usage))

    try:
        async with asyncio.TaskGroup() as askers:
            for _ in range(2 * caller.model.concurrency):
                askers.create_task(keep_asking())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _even_pace(calls_per_minute: float) -> Pace:
    """The workers share their limit through the database. This keeps it for one process."""
    due = 0.0

    async def pace() -> None:
        nonlocal due
        await asyncio.sleep(due - time.monotonic())
        due = time.monotonic() + 60 / calls_per_minute

    return pace
