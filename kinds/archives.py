"""Opens zips and bundles. No name in a zip ever becomes a path on disk."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from kinds.problems import BadInput, Problem, TooLarge, quoted

MB = 1024 * 1024
MAX_BUNDLE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 1024 * MB
MAX_MEMBERS = 10_000
TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx")
_MAX_LISTING_BYTES = 400 * MAX_MEMBERS
_DAMAGED = "The zip is damaged. Make it again."

Files = dict[str, Callable[[], IO[bytes]]]


class _ListingTooLong(Exception):
    pass


class _ShortReads:
    """zipfile reads a zip's listing in one piece, and makes objects of it all before any count."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_LISTING_BYTES:
            raise _ListingTooLong
        return self._stream.read(size)


def open_zip(stream: IO[bytes], name: str | None, max_unpacked: int) -> zipfile.ZipFile:
    def problem(message: str) -> Problem:
        return Problem(file=name, message=message)

    too_many = TooLarge(problem(f"The zip lists too many files. The most is {MAX_MEMBERS:,}."))
    try:
        archive = zipfile.ZipFile(cast(IO[bytes], _ShortReads(stream)))
    except _ListingTooLong:
        raise too_many from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise BadInput(problem("This is not a zip file, or it is cut short.")) from None
    archive.fp = stream
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        raise too_many
    # Read in pieces, a member is never inflated past its stated size, so this is a real bound.
    if sum(member.file_size for member in members) > max_unpacked:
        raise TooLarge(problem(f"It unpacks to more than {max_unpacked // MB:,} MB."))
    for member in members:
        path = member.filename
        if re.match(r"[/\\]|[A-Za-z]:", path) or ".." in re.split(r"[/\\]", path):
            raise BadInput(problem(f"The path {quoted(path)} leads outside the zip's folder."))
        if member.header_offset < 0:
            raise BadInput(problem(_DAMAGED))
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member.flag_bits & 1 or not plain:
            raise BadInput(problem("Make the zip with ordinary compression and no password."))
    return archive


@contextmanager
def zipped_files(stream: IO[bytes], name: str) -> Iterator[Files]:
    """The files of a zipped bundle, at its top or inside its one folder."""
    archive = open_zip(stream, name, MAX_UNPACKED_BYTES)
    paths = [(PurePosixPath(m.filename.replace("\\", "/")), m) for m in archive.infolist()]
    kept = [(path, m) for path, m in paths if not m.is_dir() and not _is_litter(path)]
    depth = min((len(path.parts) for path, _ in kept), default=0)
    top = [(path, member) for path, member in kept if len(path.parts) == depth]
    if len({path.parent for path, _ in top}) > 1:
        raise BadInput(Problem(file=name, message="The zip has several folders. Zip only one."))
    files: Files = {path.name: partial(archive.open, member) for path, member in top}
    if len(files) < len(top):
        raise BadInput(Problem(file=name, message="The zip holds two files of the same name."))
    try:
        yield files
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise BadInput(Problem(file=name, message=_DAMAGED)) from None


@contextmanager
def sent_files(sent: Sequence[tuple[IO[bytes], str]]) -> Iterator[Files]:
    """A bundle that came as one zip, or as its loose files. Each is a stream and its name."""
    stream, name = sent[0]
    if sum(one.seek(0, 2) for one, _ in sent) > MAX_BUNDLE_BYTES:
        raise TooLarge(Problem(file=name, message="A bundle may have 200 MB at most."))
    if len(sent) == 1 and not name.casefold().endswith(TABLE_EXTENSIONS):
        with zipped_files(stream, name) as files:
            yield files
    else:
        yield {name: partial(_rewound, one) for one, name in sent}


@contextmanager
def files_at(path: Path) -> Iterator[Files]:
    if path.is_dir():
        yield folder_files(path)
    else:
        with path.open("rb") as stream, sent_files([(stream, path.name)]) as files:
            yield files


def folder_files(folder: Path) -> Files:
    return {path.name: partial(_open, path) for path in folder.iterdir() if path.is_file()}


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _rewound(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    return stream


def _is_litter(path: PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)
