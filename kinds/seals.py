"""A sealed zip: its comment is the hash of all the bytes before it, so any damage shows."""

import hashlib
import io
import zipfile
from typing import IO

from kinds.archives import MB

_LENGTH = len("sha256 ") + 64


def seal(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = bytes(_LENGTH)
    file.write(_expected(file))


def is_sealed(file: IO[bytes]) -> bool:
    return _expected(file) == file.read()


def _expected(file: IO[bytes]) -> bytes:
    """Leaves the file at the place of its seal."""
    digest, left = hashlib.sha256(), max(file.seek(0, io.SEEK_END) - _LENGTH, 0)
    file.seek(0)
    while piece := file.read(min(left, MB)):
        digest.update(piece)
        left -= len(piece)
    return f"sha256 {digest.hexdigest()}".encode()
