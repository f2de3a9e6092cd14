"""Where a backup is: at a path, or at store://NAME in the object store."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages

from perilune.backup import BackupFailed
from perilune.storage import IN_STORE
from perilune.whole_files import written_whole


@contextmanager
def new_file(place: str) -> Iterator[IO[bytes]]:
    name = _name_in_store(place)
    if storages["backups"].exists(name) if name else Path(place).exists():
        raise BackupFailed(f"{place} exists, and a backup never overwrites. Give a new name.")
    if name:
        with tempfile.TemporaryFile(dir=settings.DATA) as file:
            yield file
            storages["backups"].save(name, File(file))
    else:
        with written_whole(Path(place), replace=False) as file:
            yield file


def existing_file(place: str) -> IO[bytes]:
    name = _name_in_store(place)
    return storages["backups"].open(name) if name else Path(place).open("rb")


def _name_in_store(place: str) -> str | None:
    if not place.startswith(IN_STORE):
        return None
    if not settings.HAS_OBJECT_STORE:
        raise BackupFailed(f"{place} needs an object store. Set PERILUNE_STORE_URL.")
    name = place.removeprefix(IN_STORE)
    if not re.fullmatch(r"\w[\w.:-]*(/\w[\w.:-]*)*", name):
        raise BackupFailed(f"Give a name of letters, digits and . _ : - / after {IN_STORE}.")
    return name
