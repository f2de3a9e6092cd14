"""An entry as the body of a request."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from perilune.client.errors import PeriluneError

Entry = str | os.PathLike[str] | Iterable[Mapping[str, object]]

# The server states the real limit. This keeps a weight file, named by mistake, out of memory.
_FAR_TOO_LARGE = 16 * 2**20


def entry_body(entry: Entry, **fields: str | None) -> dict[str, Any]:
    """Holds the entry's content, so that a retry sends the same even if the file has changed."""
    given = {name: value for name, value in fields.items() if value is not None}
    if not isinstance(entry, str | os.PathLike):
        return {"json": {"answers": [dict(answer) for answer in entry]} | given}
    path = Path(entry).expanduser()
    name = os.fsencode(path.name).decode(errors="replace")
    return {"files": {"file": (name, _content(path))}, "data": given}


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(_FAR_TOO_LARGE)
    except OSError as error:
        raise PeriluneError("bad_file", f"{path} cannot be read: {error.strerror}.") from error
    if len(content) == _FAR_TOO_LARGE:
        raise PeriluneError("too_large", f"{path} is far too large to be a submission.")
    return content
