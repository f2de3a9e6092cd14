"""The folder that a build writes to. All in it but the weights is for organizers alone."""

import filecmp
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from perilune.builder.buying import Stopped
from perilune.whole_files import written_whole


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def bundle(self) -> Path:
        return self.path / "bundle"

    def write(self, name: str, pieces: Iterable[str]) -> None:
        with written_whole(self.path / name, replace=True) as file:
            file.writelines(piece.encode() for piece in pieces)

    def write_bundle(self, files: Mapping[str, Iterable[str]]) -> Path | None:
        """Whole or not at all. Gives the place to which a different, older one was moved."""
        draft = Folder(self.path / ".bundle")
        shutil.rmtree(draft.path, ignore_errors=True)
        draft.path.mkdir(0o700)
        for name, pieces in files.items():
            draft.write(name, pieces)
        same, _, _ = filecmp.cmpfiles(draft.path, self.bundle, files, shallow=False)
        if len(same) == len(files):
            shutil.rmtree(draft.path)
            return None
        older = None
        if self.bundle.exists():
            places = (self.path / f"bundle-{number}" for number in count(1))
            older = self.bundle.rename(next(place for place in places if not place.exists()))
        draft.path.rename(self.bundle)
        return older


@contextmanager
def held(path: Path) -> Iterator[Folder]:
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / ".lock").acquire(blocking=False)
    except Timeout:
        raise Stopped(f"Another build is running in {path}.") from None
    with lock:
        yield Folder(path)
