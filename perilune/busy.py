"""Shares a result for a moment, and only while many ask for it. At other times nothing is stale."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")

BUSY_A_SECOND = 25
# A server that is behind gets fewer requests through, so it takes fewer to be busy.
WEIGHT_WHEN_BEHIND = 9
# After the first, one asker makes it again while the others go on. After the second, they wait.
FRESH_SECONDS, USABLE_SECONDS = 0.4, 0.8


@dataclass
class _Kept(Generic[T]):
    value: T | None = None
    begun: float = float("-inf")
    making: threading.Lock = field(default_factory=threading.Lock)


class WhenBusy(Generic[T]):
    def __init__(self) -> None:
        self._asked: Counter[Hashable] = Counter()
        self._kept: dict[Hashable, _Kept[T]] = {}
        self._second_ends = 0.0
        self._lock = threading.Lock()

    def get(
        self, key: Hashable, make: Callable[[T | None], T | None], behind: bool = False
    ) -> T | None:
        """None while few ask. `make` is given the result that it replaces, if there is one."""
        now = time.monotonic()
        if (kept := self._if_busy(key, now, WEIGHT_WHEN_BEHIND if behind else 1)) is None:
            return None
        age = now - kept.begun
        if age >= FRESH_SECONDS and kept.making.acquire(blocking=age >= USABLE_SECONDS):
            try:
                if now - kept.begun >= FRESH_SECONDS:
                    begun = time.monotonic()
                    kept.value = make(kept.value)
                    kept.begun = begun
            finally:
                kept.making.release()
        return kept.value

    def _if_busy(self, key: Hashable, now: float, weight: int) -> _Kept[T] | None:
        with self._lock:
            if now >= self._second_ends:
                # One that is being made stays, since its askers were waiting and not asking.
                self._kept = {
                    one: kept
                    for one, kept in self._kept.items()
                    if kept.making.locked()
                    or (self._asked[one] >= BUSY_A_SECOND and now < self._second_ends + 1)
                }
                self._asked, self._second_ends = Counter(), now + 1
            self._asked[key] += weight
            if key not in self._kept and self._asked[key] >= BUSY_A_SECOND:
                self._kept[key] = _Kept()
            return self._kept.get(key)
