"""Tells a database that is down, or a disk that is full, from a fault in the code."""

import errno
import logging

from django.db import InterfaceError, InternalError, OperationalError

log = logging.getLogger(__name__)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
# PostgreSQL gives the last when it is read-only, or cannot write its log.
_DATABASE = (OperationalError, InterfaceError, InternalError)


def outage_behind(error: BaseException | None) -> str | None:
    """Looks at what led to the error too, since cleaning up after an outage can fail in any way."""
    while error:
        if isinstance(error, _DATABASE):
            # The type alone, since a database's message can quote a row.
            log.error("A request failed in the database (%s).", _kind(error))
            return "The database is not answering, or has no room. Try again shortly."
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            log.error("A request could not write a file (%s).", error.strerror)
            return "The server's disk is full. Try again later."
        error = error.__context__
    return None


def _kind(error: BaseException) -> str:
    """Such as SQLITE_FULL, or psycopg's DiskFull."""
    cause = error.__cause__ or error
    return getattr(cause, "sqlite_errorname", type(cause).__name__)
