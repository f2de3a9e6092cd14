"""Lists and hashes the files of each copy's folder."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from kinds.problems import Problems, quoted
from perilune.builder.buying import Show


class WeightFile(NamedTuple):
    name: str  # From the folder that holds all the copies.
    size: int
    sha256: str

    def listed(self, address: str) -> dict[str, Any]:
        return {"url": f"{address}/{quote(self.name)}", "size": self.size, "sha256": self.sha256}


def weight_files(folder: Path, copies: Sequence[str], show: Show) -> dict[str, list[WeightFile]]:
    problems = Problems()
    for copy in copies:
        if not any((folder / copy).glob("*.safetensors")):
            message = f"Copy {quoted(copy)} has no safetensors file in {folder / copy}."
            problems.add(message, field="weights")
    problems.raise_any()
    found = {}
    for done, copy in enumerate(copies):
        show("Hashing the weights", done, len(copies))
        paths = sorted(path for path in (folder / copy).rglob("*") if path.is_file())
        found[copy] = [_hashed(path, folder) for path in paths if _is_published(path, folder)]
    return found


def _is_published(path: Path, folder: Path) -> bool:
    return not any(part.startswith(".") for part in path.relative_to(folder).parts)


def _hashed(path: Path, folder: Path) -> WeightFile:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return WeightFile(path.relative_to(folder).as_posix(), path.stat().st_size, digest)
