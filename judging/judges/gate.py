"""Lets calls through as fast as the provider takes them, and no faster."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

Pace = Callable[[], Awaitable[None]]


class Gate:
    """A limit on calls in flight that shrinks at a 429 and grows back while calls pass."""

    def __init__(self, most: int, pace: Pace | None = None) -> None:
        self.limit = float(most)
        self._most = most
        self._pace = pace
        self._in_flight = 0
        self._refused_at_limit = math.inf
        self._lowered_at = -math.inf
        self._shut_until = -math.inf
        self._refusals_in_a_row = 0
        self._turnstile = asyncio.Lock()
        self._freed = asyncio.Event()

    async def __aenter__(self) -> float:
        """Waits for a place, first come first served, and gives the time of entry."""
        async with self._turnstile:
            await self._room()
            if self._pace:
                await self._pace()
                await self._room()
            self._in_flight += 1
        return time.monotonic()

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._freed.set()

    def passed(self) -> None:
        self._refusals_in_a_row = 0
        # Creep where the provider last refused: each refusal idles every call for a while.
        near_refusal = (
            0.85 * self._refused_at_limit <= self.limit < 1.2 * self._refused_at_limit + 1
        )
        step = max(0.1 / self.limit, 0.005) if near_refusal else max(1 / self.limit, 0.1)
        self.limit = min(self.limit + step, self._most)

    def refused(self, entered: float, retry_after: float | None) -> None:
        now = time.monotonic()
        # Calls that were in flight together were refused for one reason, so they count once.
        if entered > self._lowered_at:
            self._refused_at_limit = self.limit
            self.limit = max(self.limit * 0.7, 1)
            self._lowered_at = now
            self._refusals_in_a_row += 1
        own_wait = 0.05 * 2 ** min(self._refusals_in_a_row, 6)
        self._shut_until = max(self._shut_until, now + max(retry_after or 0, own_wait))

    async def _room(self) -> None:
        while True:
            if (shut_for := self._shut_until - time.monotonic()) > 0:
                await asyncio.sleep(shut_for)
            elif self._in_flight >= int(self.limit):
                self._freed.clear()
                await self._freed.wait()
            else:
                return
