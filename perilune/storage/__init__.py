"""The two places for files. Both show a file only once it is whole, and fail with `OSError`."""

from collections.abc import Iterator

from django.core.files.storage import Storage

IN_STORE = "store://"


def names_in(storage: Storage, folder: str = "") -> Iterator[str]:
    """Every file in the folder and below it, but for those that are still being written."""
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files if not name.startswith("."))
    for name in folders:
        yield from names_in(storage, f"{folder}{name}/")
