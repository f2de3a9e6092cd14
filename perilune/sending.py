"""Sending a file. A reader can be slow, and must not keep others from the database."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from django.db import connection
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from competition.errors import OverLimit
from kinds.streams import PIECE, Pieces
from perilune.storage import needing_files

# Each holds one of the process's database connections for as long as its reader takes.
MOST_STREAMS = 4
_streams = threading.BoundedSemaphore(MOST_STREAMS)


def sent_file(name: str, file: IO[bytes]) -> StreamingHttpResponse:
    response = _attachment(name, _FileBody(file))
    response["Content-Length"] = file.seek(0, io.SEEK_END)
    return response


@needing_files()
def spooled(name: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    """For what is quick to make, and that anyone may ask for."""
    file = tempfile.SpooledTemporaryFile(PIECE)  # noqa: SIM115
    for piece in pieces:
        file.write(piece)
    return sent_file(name, file)


def streamed(name: str, pieces: Pieces) -> StreamingHttpResponse:
    """Made as it is sent. A failure after the first piece breaks the connection, and so shows."""
    if not _streams.acquire(blocking=False):
        raise OverLimit("busy", "Too many exports are being sent. Try again in a minute.", 60)
    try:
        body = _LiveBody(pieces)
    except BaseException:
        _streams.release()
        raise
    return _attachment(name, body)


class _FileBody:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.close = file, file.close

    def __iter__(self) -> Iterator[bytes]:
        connection.close()
        self._file.seek(0)
        yield from iter(partial(self._file.read, PIECE), b"")


class _LiveBody:
    def __init__(self, pieces: Pieces) -> None:
        self._first, self._rest = next(pieces), pieces
        # Also if a later failure replaces its response, which is then never closed.
        self._release = weakref.finalize(self, _streams.release)

    def __iter__(self) -> Iterator[bytes]:
        yield self._first
        yield from filter(None, self._rest)

    def close(self) -> None:
        try:
            self._rest.close()  # Its cursors, before their connection serves another request.
        finally:
            self._release()


def _attachment(name: str, body: Iterable[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        body,
        content_type="application/zip" if name.endswith(".zip") else "text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
