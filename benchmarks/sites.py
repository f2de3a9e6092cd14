"""A real `perilune serve` with a round open and teams in it."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.machine import child_of
from benchmarks.processes import PATIENCE_SECONDS, Program
from benchmarks.report import progress
from benchmarks.runs import Run, timed
from benchmarks.worlds import Answers, BenchWorld
from tests.support.api import Api
from tests.support.machine import eventually
from tests.support.servers import Postgres, Redis
from tests.support.site import Site

SQLITE, POSTGRES = "SQLite", "PostgreSQL and Redis"


class BenchSite(Site):
    def open(self, world: BenchWorld, teams: int) -> None:
        self.world = world
        self._server = self.start("serve")
        self.worker_pid = child_of(self._server.pid, "worker")
        self.organizer = self.adduser("organizer", "--organizer")
        self.organizer.publish(world)
        self.entrants: list[Api] = self.teams(world, teams)

    def submit(self, entries: list[Answers]) -> list[tuple[Api, str]]:
        """Sends the entries one after another, with the teams taking turns."""
        turns = zip(cycle(self.entrants), entries)
        return [(team, team.submit(self.world, answers)) for team, answers in turns]

    def score(self, entries: list[Answers], poll: float = 0.05) -> tuple[Run, list[Any]]:
        """From the first POST until the API calls every entry scored. Gives the public results."""

        def result(team: Api, submission_id: str) -> Any:
            def scored() -> Any:
                entry = team.entry(submission_id)
                if entry["state"] == "waiting":
                    raise RuntimeError(f"The judge stopped. The site's log:\n{self.log}")
                return entry["state"] == "scored" and entry["public"]

            return eventually(scored, PATIENCE_SECONDS, poll)

        verdicts = sum(len(self.world.pairs(answers)) for answers in entries)
        return timed(
            self.worker_pid, verdicts, lambda: [result(*sent) for sent in self.submit(entries)]
        )

    def program(self, name: str) -> Program:
        """A program that runs with this site's settings."""
        return Program(f"in_django {name}", environment=self._where()["env"])

    def stop(self) -> None:
        """Gently first: the supervisor then waits for its children, which write to the folder."""
        for process in self.processes:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
        self.close()


@cache
def set_ups() -> list[str]:
    initdb = shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if initdb and shutil.which("redis-server"):
        return [SQLITE, POSTGRES]
    progress(f"  Left out: {POSTGRES}, which are not both installed.")
    return [SQLITE]


@contextmanager
def open_site(
    world: BenchWorld, set_up: str = SQLITE, teams: int = 1, **judge: object
) -> Iterator[BenchSite]:
    """`judge` holds the PERILUNE_JUDGE_ settings. With none, the judge is the embedded one."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="perilune-bench-")))
        settings = {f"PERILUNE_JUDGE_{name.upper()}": str(value) for name, value in judge.items()}
        if set_up == POSTGRES:
            settings["DATABASE_URL"] = stack.enter_context(closing(Postgres())).new_database()
            settings["CELERY_BROKER_URL"] = stack.enter_context(closing(Redis())).url
        site = BenchSite(folder, PERILUNE_TOKEN_RATE="1000000", **settings)
        stack.callback(site.stop)
        site.open(world, teams)
        for person in (site.organizer, *site.entrants):
            stack.callback(person.close)
        yield site
