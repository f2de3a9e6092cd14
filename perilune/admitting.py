"""Notes when a request arrived, and then has it wait for one of a few places in Django.

Waiting happens here and not in the server's queue, where an entry that came in time would be
stamped late. A slow sender holds only a thread, of which there are many.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from queue import SimpleQueue
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections

THREADS = 1024
PLACES, PLACES_FOR_BUNDLES = 8, 2
ARRIVED, WAITED = "perilune.arrived", "perilune.waited"
# A longer body is a bundle, a large entry or refused, and Django reads it if it is wanted.
_READ_AHEAD, _IN_MEMORY = 2**21, 2**16
# A large entry is read ahead too, since the time at which it is in decides whether it counts.
_ENTRY_PATHS = ("/submissions/", "/submit/")


class Places:
    """Each has a database connection, so that connections number as places do and not threads."""

    def __init__(self, count: int) -> None:
        self._free = [_shared_connection() for _ in range(count)]
        # A place goes straight to the longest waiter. From a plain queue, newcomers snatch it.
        self._waiting: deque[SimpleQueue[Any]] = deque()
        self._lock = threading.Lock()

    @property
    def all_taken(self) -> bool:
        return not self._free

    def enter(self) -> None:
        turn: SimpleQueue[Any] = SimpleQueue()
        with self._lock:
            if self._free:
                turn.put(self._free.pop())
            else:
                self._waiting.append(turn)
        connections[DEFAULT_DB_ALIAS] = turn.get()

    def leave(self, *, keep_the_connection: bool = False) -> None:
        if keep_the_connection:
            place = _shared_connection()
        else:
            place = connections[DEFAULT_DB_ALIAS]
            del connections[DEFAULT_DB_ALIAS]
        with self._lock:
            if self._waiting:
                self._waiting.popleft().put(place)
            else:
                self._free.append(place)

    @contextmanager
    def one(self) -> Iterator[None]:
        self.enter()
        try:
            yield
        finally:
            self.leave()


def admitted(django: WSGIApplication, places: Places) -> WSGIApplication:
    for_bundles = Places(PLACES_FOR_BUNDLES)

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/healthz":  # A process that is busy is still alive.
            return django(environ, start_response)
        stated = environ.get("CONTENT_LENGTH") or ""
        length = int(stated[:20]) if stated.isdecimal() else 0
        lane, streaming = for_bundles if length > _READ_AHEAD else places, False
        entry = environ["PATH_INFO"].endswith(_ENTRY_PATHS)
        with ExitStack() as stack:
            if 0 < length <= (settings.DATA_UPLOAD_MAX_MEMORY_SIZE if entry else _READ_AHEAD):
                _read_ahead(environ, stack.enter_context(SpooledTemporaryFile(_IN_MEMORY)))
            environ[WAITED] = lane.all_taken
            lane.enter()
            try:
                response: Any = django(environ, start_response)
                if streaming := getattr(response, "streaming", True):
                    return _Download(response)  # Which can be slow, so it gives up its place.
                with closing(response):
                    return [response.content]
            finally:
                lane.leave(keep_the_connection=streaming)

    return respond


class _Download:
    def __init__(self, response: Any) -> None:
        self._response, self._connection = response, connections[DEFAULT_DB_ALIAS]

    def __iter__(self) -> Iterator[bytes]:
        yield from self._response

    def close(self) -> None:
        with closing(self._connection):
            self._response.close()


class _Failed:
    """A body that could not be kept. Django meets the error, and answers as it does for any."""

    def __init__(self, error: OSError) -> None:
        self._error = error

    def read(self, size: int = -1) -> bytes:
        raise self._error

    readline = read


def _read_ahead(environ: WSGIEnvironment, spool: Any) -> None:
    try:
        copyfileobj(environ["wsgi.input"], spool)
        spool.seek(0)
        environ["wsgi.input"], environ[ARRIVED] = spool, datetime.now(UTC)
    except OSError as error:
        environ["wsgi.input"] = _Failed(error)


def _shared_connection() -> Any:
    connection = connections.create_connection(DEFAULT_DB_ALIAS)
    connection.inc_thread_sharing()
    return connection
