"""The folder that holds all embedded state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def data_folder() -> Path:
    folder = Path(os.environ.get("PERILUNE_DATA") or "perilune-data").expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_file(path: Path) -> Path:
    """Creates the file for its owner alone, whatever the folder allows."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    with FileLock(folder / "secret-key.lock"):
        path = private_file(folder / "secret-key")
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
