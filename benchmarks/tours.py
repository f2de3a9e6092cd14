"""Times pages, API calls and commands on one big site, by name."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx2

from benchmarks import crowds
from benchmarks.big_sites import BigSite
from benchmarks.processes import PATIENCE_SECONDS
from benchmarks.report import progress

Timings = dict[str, list[float]]
_VALUES = re.compile(r"(?<=rounds/)[-\w]+|(?<=/)(\d+|[-0-9a-f]{36})(?=/)|(?<=benchmarks/)[-\w]+")
_BLANKS = re.compile(r"<[^>]+>|{[^}]+}")
_LONG_SECONDS = 2


def pattern(path: str) -> str:
    """The same for a route and for every address that it answers."""
    return _VALUES.sub("*", _BLANKS.sub("*", path))


class Tour:
    """People are named by their team's number, or "organizer"."""

    def __init__(self, site: BigSite, repeats: int, timings: Timings | None = None) -> None:
        self.site, self._repeats = site, repeats
        self.timings: Timings = defaultdict(list) if timings is None else timings
        self._client = httpx2.Client(base_url=site.address, timeout=PATIENCE_SECONDS)
        self.close = self._client.close

    def read(self, who: int | str, path: str, stage: str = "") -> bool:
        """False if it is refused. The first answer warms the process up, unless it takes long."""
        name, took = f"GET {pattern(path)}{stage}", []
        for _ in range(1 + 3 * self._repeats):
            started = time.perf_counter()
            with self._client.stream("GET", path, headers=self._headers(who)) as response:
                for _ in response.iter_raw():
                    pass
            if response.status_code >= 500:
                raise RuntimeError(f"{name} failed. The site's log:\n{self.site.log[-3000:]}")
            if not response.is_success:
                return False
            took.append(time.perf_counter() - started)
            if min(took) > _LONG_SECONDS:
                break
        self._note(name, took[1:] or took)
        return True

    def call(self, who: int | str, method: str, path: str, **body: Any) -> Any:
        """An API call under the round, or from the root if the path starts with a slash."""
        path = f"/api/v1{path}" if path.startswith("/") else f"/api/v1/rounds/marked/{path}"
        return self._send(who, method, path, json=body or None)

    def form(self, who: int | str, path: str, **fields: Any) -> None:
        self._send(who, "POST", path, data=fields)

    def command(self, who: int | str, line: str, *more: str) -> Any:
        """Also takes the server's time for each call that changes something, from its log."""
        site, words = self.site, line.split()
        site.environment |= {"PERILUNE_SERVER": site.address, "PERILUNE_TOKEN": crowds.token(who)}
        name = words[: 2 if words[0] in ("manage", "award", "benchmark") else 1]
        with self._writes_logged():
            started = time.perf_counter()
            done = site.run(*words, *more)
            self._note(f"perilune {' '.join(name)}", [time.perf_counter() - started])
        if done.returncode:
            raise RuntimeError(f"perilune {line}: {done.stderr}\n{site.log[-3000:]}")
        return json.loads(done.stdout) if "--format json" in line else None

    @contextmanager
    def waiting_for(self, work: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._note(work, [time.perf_counter() - started])

    def _send(self, who: int | str, method: str, path: str, **body: Any) -> Any:
        with self.waiting_for(f"{method} {pattern(path.partition('?')[0])}"):
            response = self._client.request(method, path, headers=self._headers(who), **body)
        if response.is_error:
            raise RuntimeError(f"{method} {path}: {response.text[-1000:]}")
        return response.json() if "json" in response.headers.get("Content-Type", "") else None

    @contextmanager
    def _writes_logged(self) -> Iterator[None]:
        before = len(self.site.log)
        yield
        for line in self.site.log[before:].splitlines():
            seen = json.loads(line) if line.startswith("{") else {}
            if seen.get("method", "GET") != "GET":
                self._note(f"{seen['method']} {pattern(seen['path'])}", [seen["ms"] / 1000])

    def _note(self, name: str, seconds: list[float]) -> None:
        self.timings[name] += seconds
        if max(seconds) > _LONG_SECONDS:
            progress(f"  {name}: {max(seconds):.1f} s")

    def _headers(self, who: int | str) -> dict[str, str]:
        self._client.cookies.clear()
        return {
            "Authorization": f"Bearer {crowds.token(who)}",
            "Cookie": f"sessionid={crowds.session(who)}; csrftoken={'c' * 32}",
            "X-CSRFToken": "c" * 32,
        }


@contextmanager
def touring(site: BigSite, repeats: int, timings: Timings | None = None) -> Iterator[Tour]:
    with closing(Tour(site, repeats, timings)) as tour:
        yield tour
