"""The one retry policy: a question ends answered or undecided, or else the model is down."""

import asyncio
import math
import random
import time
from collections import Counter
from dataclasses import dataclass
from typing import Generic, TypeVar

from judging.judges.base import Cause, JudgeFault, Model, Question, Remedy, Usage
from judging.judges.gate import Gate, Pace

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Patience:
    unreadable_tries: int = 3
    other_tries: int = 10
    most_tries: int = 20
    first_delay: float = 0.1
    longest_delay: float = 1
    # Past these the work is shown as waiting, and no longer as being judged.
    longest_retry_after: float = 10
    longest_rate_limit: float = 20


class JudgeDown(Exception):
    """The fault is the judge's and not one question's, so all of its work must wait."""

    def __init__(self, fault: JudgeFault) -> None:
        super().__init__(fault.cause.advice)
        self.cause = fault.cause
        self.retry_after = fault.retry_after


class Caller(Generic[Question, Answer]):
    def __init__(
        self,
        model: Model[Question, Answer],
        pace: Pace | None = None,
        patience: Patience | None = None,
    ) -> None:
        self.model = model
        self._patience = patience or Patience()
        self._gate = Gate(model.concurrency, pace)
        self._limited_since = math.inf
        self._control_lock = asyncio.Lock()
        self._worked_at = -math.inf
        self._down: JudgeDown | None = None
        # The most failures of each sort that a question has had before it got an answer after all.
        self._longest_streaks: Counter[Remedy] = Counter()

    async def answer(self, question: Question, usage: Usage) -> Answer | None:
        """None is undecided: it keeps failing while the model works. Raises `JudgeDown`."""
        failures: Counter[Remedy] | None = None
        while True:
            try:
                answer = await self._call(question, usage)
            except JudgeFault as fault:
                failures = failures or Counter()
                remedy = fault.cause.remedy
                failures[remedy] += 1
                # A nearly empty account can still afford the control, so that proves nothing.
                # Only a 403 can be about one text: some providers moderate with it.
                if remedy is Remedy.PAUSE and fault.cause is not Cause.FORBIDDEN:
                    raise JudgeDown(fault) from None
                # The last try thus lies between two controls that passed.
                if remedy is Remedy.PAUSE or failures.total() > 1:
                    await self._confirm_working(usage)
                if failures[remedy] >= self._tries(remedy):
                    usage.undecided += 1
                    return None
                await self._back_off(failures.total(), fault)
            else:
                if failures:
                    self._longest_streaks |= failures
                return answer

    async def probe(self, usage: Usage) -> None:
        """Asks the control question. Raises `JudgeDown` if it gets no readable answer."""
        failures: Counter[Remedy] = Counter()
        while True:
            try:
                await self._call(self.model.control, usage)
            except JudgeFault as fault:
                failures[fault.cause.remedy] += 1
                hopeless = fault.cause.remedy is Remedy.PAUSE or fault.cause is Cause.TIMED_OUT
                if hopeless or failures.total() >= self._patience.unreadable_tries:
                    raise JudgeDown(fault) from None
                await self._back_off(failures.total(), fault)
            else:
                self._longest_streaks |= failures
                return

    def _tries(self, remedy: Remedy) -> int:
        """More tries from a provider seen to fail by chance, so that bad luck costs no point."""
        patience = self._patience
        usual = patience.unreadable_tries if remedy is Remedy.ASK_AGAIN else patience.other_tries
        return min(usual + 3 * self._longest_streaks[remedy], patience.most_tries)

    async def _confirm_working(self, usage: Usage) -> None:
        failed_at = time.monotonic()
        async with self._control_lock:
            # One control serves every question that had failed before it was asked.
            if self._down is None and self._worked_at <= failed_at:
                asked_at = time.monotonic()
                try:
                    await self.probe(usage)
                    self._worked_at = asked_at
                except JudgeDown as down:
                    self._down = down
            if self._down:
                raise self._down

    async def _call(self, question: Question, usage: Usage) -> Answer:
        """One try. A rate limit is waited out here, and is never held against the question."""
        while True:
            async with self._gate as entered:
                try:
                    answer = await self.model.ask(question, usage)
                except JudgeFault as fault:
                    if fault.cause is Cause.TIMED_OUT:
                        self._gate.refused(
                            entered, None
                        )  # A small server queues and never says 429.
                    if fault.cause.remedy is not Remedy.SLOW_DOWN:
                        self._limited_since = math.inf
                        raise
                    self._slow_down(entered, fault)
                else:
                    self._gate.passed()
                    self._limited_since = math.inf
                    return answer

    def _slow_down(self, entered: float, fault: JudgeFault) -> None:
        self._limited_since = min(self._limited_since, entered)
        if (
            entered - self._limited_since > self._patience.longest_rate_limit
            or (fault.retry_after or 0) > self._patience.longest_retry_after
        ):
            raise JudgeDown(fault) from None
        self._gate.refused(entered, fault.retry_after)

    async def _back_off(self, failures: int, fault: JudgeFault) -> None:
        patience = self._patience
        delay = min(patience.first_delay * 2**failures, patience.longest_delay)
        asked_for = min(fault.retry_after or 0, patience.longest_retry_after)
        await asyncio.sleep(max(delay * random.uniform(0.5, 1), asked_for))
