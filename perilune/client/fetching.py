"""Fetches one weight file, which takes its name only once its size and SHA-256 are right."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import httpx2

from perilune.client.connection import NEVER_CONNECTED
from perilune.client.layout import unfinished
from perilune.client.retrying import PASSING_STATUSES, Pauses, asked_pause
from perilune.shapes import WeightFile


class Failed(Exception):
    """Why this file cannot be had."""


class HostDown(Failed):
    pass


class Fetch:
    def __init__(
        self,
        http: httpx2.Client,
        file: WeightFile,
        path: Path,
        patience: float,
        report: Callable[[int], None],
        locate: Callable[[str], str],
    ) -> None:
        self._http, self._file, self._path = http, file, path
        self._patience, self._report, self._locate = patience, report, locate
        self._part = unfinished(path, file)

    def run(self) -> None:
        if self._is_whole(self._path):
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # What an earlier run left may be the bad part, so it earns a second try from the start.
        for _ in range(2 if self._part.exists() else 1):
            self._fill()
            if self._is_whole(self._part):
                self._part.replace(self._path)
                return
            self._part.unlink()
        raise Failed("What the host sent does not have the listed SHA-256.")

    def _is_whole(self, path: Path) -> bool:
        if not path.is_file() or path.stat().st_size != self._file["size"]:
            return False
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self._file["sha256"]

    def _held(self) -> int:
        return self._part.stat().st_size

    def _fill(self) -> None:
        self._part.touch()
        pauses = Pauses()
        while (held := self._held()) < self._file["size"]:
            asked = None
            try:
                self._receive(held)
                failure = Failed("The host stopped before the end of the file.")
            except NEVER_CONNECTED as error:
                failure = HostDown(f"The host cannot be reached ({error}).")
            except httpx2.HTTPStatusError as error:
                failure = Failed(f"The host answered {error.response.status_code}.")
                if error.response.status_code not in {500, *PASSING_STATUSES}:
                    raise failure from error
                asked = asked_pause(error.response.headers.get("Retry-After"))
            except (httpx2.TooManyRedirects, httpx2.UnsupportedProtocol) as error:
                raise Failed(f"The host's redirects lead nowhere ({error}).") from error
            except (httpx2.InvalidURL, UnicodeError) as error:
                raise Failed(f"The address cannot be used ({error}).") from error
            except httpx2.RequestError as error:
                failure = Failed(f"The download broke off ({error}).")
            if self._held() > held:
                pauses = Pauses()
            elif not pauses.take(self._patience, asked):
                raise failure

    def _receive(self, held: int) -> None:
        size = self._file["size"]
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
        with self._http.stream("GET", self._locate(self._file["url"]), headers=headers) as response:
            at, total = _extent(response.raise_for_status())
            if total not in (None, size):
                raise Failed(f"The host's file has {total:,} bytes, not the listed {size:,}.")
            if at > held:
                raise Failed("The host sent another part of the file than was asked for.")
            # Written in place, so that a host that ignores Range and breaks off loses us nothing.
            with self._part.open("r+b") as part:
                part.seek(at)
                for chunk in response.iter_raw():
                    if (at := at + len(chunk)) > size:
                        self._part.unlink()
                        raise Failed(f"The host sent more than the listed {size:,} bytes.")
                    part.write(chunk)
                    self._report(at)


def _extent(response: httpx2.Response) -> tuple[int, int | None]:
    """Where in the file the body starts, and the whole file's size if the host states it."""
    if response.status_code != httpx2.codes.PARTIAL_CONTENT:
        length = response.headers.get("Content-Length", "")
        return 0, int(length) if length.isdecimal() else None
    stated = re.fullmatch(
        r"bytes (\d+)-\d+/(?:(\d+)|\*)", response.headers.get("Content-Range", "")
    )
    if not stated:
        raise Failed("The host sent a part of the file without saying which.")
    return int(stated[1]), int(stated[2]) if stated[2] else None
