"""Downloads a round's weight files, going on past those that fail."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import httpx2

from perilune.client.errors import DownloadFailed
from perilune.client.fetching import Failed, Fetch, HostDown
from perilune.shapes import Problem, WeightFile

OnProgress = Callable[[Path, int, int], None]


def download(
    files: Mapping[Path, WeightFile],
    timeout: float,
    patience: float,
    on_progress: OnProgress | None,
    sign: Callable[[str], str] = str,
) -> None:
    """`sign` turns a store:// name into an address, which does not last."""
    total, before = sum(file["size"] for file in files.values()), 0
    problems: list[Problem] = []
    down: set[str] = set()

    def report(path: Path, held: int) -> None:
        if on_progress:
            on_progress(path, before + held, total)

    def locate(url: str) -> str:
        return sign(url) if url.startswith("store://") else url

    # A client of its own, which has never seen the token.
    with httpx2.Client(timeout=timeout, follow_redirects=True) as http:
        for path, file in files.items():
            host = file["url"].split("/")[2]
            report(path, 0)
            try:
                # Each file of a host that is down gets one try, and not the whole wait again.
                wait = 0 if host in down else patience
                Fetch(http, file, path, wait, partial(report, path), locate).run()
            except Failed as failure:
                if isinstance(failure, HostDown):
                    down.add(host)
                problems.append(
                    {"file": str(path), "row": None, "field": None, "message": str(failure)}
                )
            except OSError as error:
                message = f"{path} cannot be written: {error.strerror}."
                raise DownloadFailed("cannot_write", message, problems=problems) from error
            report(path, file["size"])
            before += file["size"]
    if problems:
        message = f"{len(problems)} of {len(files)} files failed. Download again to resume."
        raise DownloadFailed("download_failed", message, problems=problems)
