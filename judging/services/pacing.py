"""Spaces one worker's calls inside the time that it has booked with the judge."""

import asyncio
import time

from judging.services.database import Database
from judging.services.health import book_time

BOOKING_SECONDS = 0.2


class Pacer:
    def __init__(self, database: Database, judge_name: str, calls_per_minute: float) -> None:
        self._database = database
        self._judge_name = judge_name
        self._gap = 60 / calls_per_minute
        self._calls_a_booking = max(int(BOOKING_SECONDS / self._gap), 1)
        self._calls_left = 0
        self._booking_ends = 0.0

    async def __call__(self) -> None:
        """Returns when the next call may start."""
        # Time that went unused is gone: spending it now would be a burst.
        if not self._calls_left or time.monotonic() > self._booking_ends:
            seconds = self._calls_a_booking * self._gap
            starts_in = await self._database(book_time, self._judge_name, seconds)
            self._booking_ends = time.monotonic() + starts_in + seconds
            self._calls_left = self._calls_a_booking
        due = self._booking_ends - self._calls_left * self._gap
        self._calls_left -= 1
        await asyncio.sleep(due - time.monotonic())
