"""Which workers and sweeps are alive. Each holds a numbered slot in the shared cache."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.cache import cache
from django.db import connections

BEAT_SECONDS = 10
SILENCE_SECONDS = 30
SLOTS = 256


def alive(kind: str) -> int:
    return len(set(cache.get_many(_slots(kind)).values()))


@contextmanager
def beating(kind: str) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_keep_beating, args=(kind, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(1)


def _keep_beating(kind: str, stop: threading.Event) -> None:
    name, slot = uuid.uuid4().hex, None
    while not stop.is_set():
        # The process itself reports an outage, and the next beat tries again.
        with suppress(Exception):
            if not (slot and cache.get(slot) == name and cache.touch(slot, SILENCE_SECONDS)):
                slot = next(one for one in _slots(kind) if cache.add(one, name, SILENCE_SECONDS))
        connections.close_all()
        stop.wait(BEAT_SECONDS)
    with suppress(Exception):
        if slot and cache.get(slot) == name:
            cache.delete(slot)
    connections.close_all()


def _slots(kind: str) -> list[str]:
    return [f"pulse:{kind}:{number}" for number in range(SLOTS)]
