"""Where each weight file goes. Copies' names and addresses are others' text, never paths."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from kinds.names import Names
from kinds.problems import quoted
from perilune.client.errors import PeriluneError
from perilune.shapes import Copy, WeightFile

_LONGEST_NAME_BYTES = 200
_NOT_IN_A_NAME = re.compile(r'[%/\\:*?"<>|\x00-\x1f\x7f-\x9f]|[. ]\Z')

Parts = tuple[str, ...]


def plan(copies: Sequence[Copy], wanted: Collection[str], folder: Path) -> dict[Path, WeightFile]:
    """The files of the `wanted` copies, or of all. Choosing copies never changes a file's place."""
    chosen = _chosen(copies, wanted)
    homes = _first_without_clash(
        [(_name(copy["copy"]),) for copy in copies],
        [(_name(f"{n}-{copy['copy']}"),) for n, copy in enumerate(copies, start=1)],
    )
    return {
        folder.joinpath(*home, *parts): file
        for copy, home in zip(copies, homes, strict=True)
        if copy["copy"] in chosen
        for file, parts in zip(copy["files"], _places(copy["files"]), strict=True)
    }


def unfinished(path: Path, file: WeightFile) -> Path:
    """Named for its content, so that bytes of an older file at the same place are not resumed."""
    return path.with_name(_name(f".{file['sha256']}.part"))


def _chosen(copies: Sequence[Copy], wanted: Collection[str]) -> set[str]:
    known = [copy["copy"] for copy in copies]
    names, chosen = Names(known), set()
    for typed in wanted or known:
        if (name := names.find(typed)) is None:
            raise PeriluneError("not_found", f"This round has no copy {quoted(typed)}.")
        chosen.add(name)
    return chosen


def _places(files: Sequence[WeightFile]) -> list[Parts]:
    """Side by side, as a model's loader expects, unless two files would then share a name."""
    paths = [_segments(file["url"]) for file in files]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return _first_without_clash(
        [path[-1:] for path in paths],
        [path[shared:] for path in paths],
        [(f"{n}-{path[-1]}",) for n, path in enumerate(paths, start=1)],
    )


def _segments(url: str) -> Parts:
    _scheme, _, rest = re.split("[?#]", url)[0].partition("//")
    return tuple(_name(unquote(part)) for part in rest.split("/")[1:] if part) or ("weights",)


def _name(text: str) -> str:
    """One harmless part of a path. With its last dot escaped, ".." is a name like any other."""
    name = _NOT_IN_A_NAME.sub(lambda mark: f"%{ord(mark[0]):02X}", text)
    if len(name.encode()) > _LONGEST_NAME_BYTES:
        return f"{hashlib.sha256(name.encode()).hexdigest()[:16]}-{name[-40:]}"
    return name


def _first_without_clash(*layouts: list[Parts]) -> list[Parts]:
    return next((layout for layout in layouts if not _clashes(layout)), layouts[-1])


def _clashes(layout: list[Parts]) -> bool:
    """Whether a path is taken twice, or is also a folder, on a disk that ignores case."""
    paths = [tuple(part.casefold() for part in parts) for parts in layout]
    uses = Counter(path[: end + 1] for path in paths for end in range(len(path)))
    return any(uses[path] > 1 for path in paths)
