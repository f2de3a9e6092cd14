"""When to try again, for calls to the API and for downloads alike."""

import random
import time

PASSING_STATUSES = frozenset({408, 429, 502, 503, 504})
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0


class Pauses:
    """Ever longer pauses. The clock starts after the first failure, which may have been slow."""

    def __init__(self) -> None:
        self._since: float | None = None
        self._next = _FIRST_PAUSE

    def take(self, patience: float, asked: int | None = None) -> bool:
        """Sleeps, unless the time is up or the pause that the server `asked` for is too long."""
        now = time.monotonic()
        self._since = self._since or now
        left = self._since + patience - now
        if left <= (asked or 0):
            return False
        # The spread keeps clients from all coming back at once after an outage.
        time.sleep(max(asked or 0, min(left, self._next * random.uniform(0.5, 1))))
        self._next = min(2 * self._next, _LONGEST_PAUSE)
        return True


def asked_pause(header: str | None) -> int | None:
    """The seconds in a Retry-After header."""
    return int(header) if header and header.isdecimal() else None
