"""Buys the missing verdicts of the vectors that a worker holds, and tallies them in memory."""

import asyncio
from collections import defaultdict, deque
from copy import copy
from dataclasses import dataclass
from uuid import UUID

from judging.judges.base import Cause, Pair, Usage
from judging.judges.caller import Caller, JudgeDown
from judging.models import Evaluation, Verdicts
from judging.selectors.gradings import Need
from kinds import bits


@dataclass
class Purchase:
    need: Need
    vector: Verdicts
    evaluation: Evaluation


@dataclass
class Receipts:
    """All that has been bought since the last save."""

    vectors: list[Verdicts]
    usage_by_round: dict[int, Usage]
    verdicts: int


class Buyer:
    def __init__(self, caller: Caller[Pair, bool], concurrency: int) -> None:
        self.purchases: dict[UUID, Purchase] = {}
        # By lane: bulk or not.
        self.unstarted: dict[bool, deque[Purchase]] = {False: deque(), True: deque()}
        self.limited: Evaluation | None = None  # Whose call the rate limit stopped for good.
        self.attention = asyncio.Event()
        self._caller = caller
        # Twice the calls in flight, so that a freed place never waits for the database.
        self.askers = 2 * concurrency
        self._questions: asyncio.Queue[tuple[Purchase, int, str]] = asyncio.Queue()
        self._changed: set[UUID] = set()
        self._usage: dict[int, Usage] = defaultdict(Usage)
        self._verdicts = 0

    @property
    def hungry(self) -> bool:
        return self._questions.empty()

    def add(self, purchase: Purchase) -> None:
        self.purchases[purchase.need.key] = purchase
        self.unstarted[purchase.evaluation.bulk].append(purchase)

    def start(self, purchase: Purchase, texts: list[str]) -> None:
        for position in bits.positions(purchase.vector.missing):
            self._questions.put_nowait((purchase, position, texts[position]))

    async def keep_asking(self) -> None:
        while True:
            purchase, position, text = await self._questions.get()
            if self.hungry:
                self.attention.set()
            pair = Pair(purchase.need.description, text)
            usage = self._usage[purchase.evaluation.grading.round_id]
            try:
                verdict = await self._caller.answer(pair, usage)
            except JudgeDown as down:
                if down.cause is Cause.RATE_LIMITED:
                    self.limited = purchase.evaluation
                raise
            vector = purchase.vector
            vector.note(position, verdict)
            self._changed.add(vector.key)
            self._verdicts += 1
            if not vector.missing:
                self.attention.set()

    def hand_over(self) -> Receipts:
        """Copies, since the askers go on while another thread stores them."""
        receipts = Receipts(
            [copy(self.purchases[key].vector) for key in self._changed], {}, self._verdicts
        )
        for vector in receipts.vectors:
            if not vector.missing:
                del self.purchases[vector.key]
        for round_id, usage in self._usage.items():
            if usage.calls or usage.undecided:
                receipts.usage_by_round[round_id] = usage.take()
        self._changed, self._verdicts = set(), 0
        return receipts
