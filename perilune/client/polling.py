"""Follows work on the server until it is done."""

import math
import time
from collections.abc import Callable
from typing import Any

from perilune.client.connection import Connection
from perilune.client.errors import NotScoredYet

# Longer than any restart or upgrade, yet a server that is gone for good does not hang a script.
OUTAGE_SECONDS = 600.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 3.0


def poll(api: Connection, path: str, done: Callable[[Any], bool], timeout: float | None) -> Any:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    pause = _FIRST_PAUSE
    while True:
        patience = min(OUTAGE_SECONDS, deadline - time.monotonic())
        if done(answer := api.call("GET", path, patience=patience)):
            return answer
        if (left := deadline - time.monotonic()) <= 0:
            raise NotScoredYet("timeout", f"It is still {answer['state']} after {timeout:g} s.")
        time.sleep(min(pause, left))
        pause = min(1.3 * pause, _LONGEST_PAUSE)
