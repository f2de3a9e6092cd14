"""The two places for files. Both show a file only once it is whole, and fail with `OSError`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.storage import Storage

from perilune.errors import Unavailable

log = logging.getLogger(__name__)

IN_STORE = "store://"


@contextmanager
def needing_files() -> Iterator[None]:
    """For a request, which gets a 503 if the store is down or the disk is full."""
    try:
        yield
    except OSError as error:
        log.error("A request failed in the file storage (%s).", error)
        message = "The site's files cannot be reached. Try again shortly."
        raise Unavailable("unavailable", message) from error


def names_in(storage: Storage, folder: str = "") -> Iterator[str]:
    """Every file in the folder and below it, but for those that are still being written."""
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files if not name.startswith("."))
    for name in folders:
        yield from names_in(storage, f"{folder}{name}/")
