"""A round with thousands of teams, on PostgreSQL and Redis. Each use gets a copy of its own."""

import atexit
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from subprocess import Popen
from typing import Any

import psycopg

from benchmarks import crowds
from benchmarks.endpoint import MODEL, Endpoint
from benchmarks.machine import family_of
from benchmarks.report import progress
from benchmarks.sites import BenchSite
from benchmarks.worlds import BenchWorld, marked_world
from tests.support.servers import Postgres, Redis

SMALL, LARGE = 1000, 10_000
# One core for the server that is measured, as the peers had, and the rest for all else.
_CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, OTHER_CORES = {_CORES[0]}, set(_CORES[1:] or _CORES)


@cache
def big_world() -> BenchWorld:
    return marked_world(public=6, size=300)


class BigSite(BenchSite):
    endpoint: Endpoint
    redis: Redis

    def launch(self, command: str, cores: set[int] | None = None) -> Popen[bytes]:
        with on_cores(cores or set(_CORES)):
            return self.start(*command.split())

    @contextmanager
    def apart_from_the_server(self) -> Iterator[None]:
        """Keeps this process, PostgreSQL, Redis and the judge's endpoint off the server's core."""
        [(checkpointer,)] = self.query(
            "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"
        )
        others = [*family_of(checkpointer), self.redis.client.info()["process_id"]]
        try:
            _move(OTHER_CORES, *others, self.endpoint.pid)
            with on_cores(OTHER_CORES):
                yield
        finally:
            _move(set(_CORES), *others)

    def query(self, sql: str, *values: object) -> list[Any]:
        with psycopg.connect(self.environment["DATABASE_URL"], autocommit=True) as connection:
            cursor = connection.execute(sql, values)
            return cursor.fetchall() if cursor.description else []


def _move(cores: set[int], *pids: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.sched_setaffinity(pid, cores)


@contextmanager
def on_cores(cores: set[int]) -> Iterator[None]:
    """For this thread, and the processes that it starts meanwhile."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def big_site(teams: int, **settings: object) -> Iterator[BigSite]:
    """With no process started. `settings` are PERILUNE_ variables."""
    server, _, seeded = seeded_database(teams).rpartition("/")
    name = f"copy_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {seeded}")
        connection.execute("CHECKPOINT")
        try:
            with site_on(f"{server}/{name}", **settings) as site:
                site.organizer = site.api(crowds.token("organizer"))
                with closing(site.organizer):
                    yield site
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@cache
def seeded_database(teams: int) -> str:
    progress(f"  Seeding {teams:,} teams and {teams * crowds.ENTRIES_A_TEAM:,} entries.")
    atexit.register((server := Postgres()).close)
    seed(url := server.new_database(), teams)
    return url


def seed(url: str, teams: int) -> None:
    with site_on(url) as site:
        site.endpoint.ask(delay=0)
        site.open(big_world(), teams=0)
        site.organizer.close()
        site.stop()
        with site.program("big_world") as program:
            program.ask(call="fill", teams=teams)
        site.query("VACUUM ANALYZE")


@contextmanager
def site_on(database: str, **settings: object) -> Iterator[BigSite]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="perilune-bench-")))
        endpoint = stack.enter_context(Endpoint())
        redis = stack.enter_context(closing(Redis()))
        usual = {"judge_url": endpoint.url, "judge_model": MODEL, "secret_key": "benchmark" * 6}
        site = BigSite(
            folder,
            DATABASE_URL=database,
            CELERY_BROKER_URL=redis.url,
            **{
                f"PERILUNE_{name.upper()}": str(value) for name, value in (usual | settings).items()
            },
        )
        site.endpoint, site.redis, site.world = endpoint, redis, big_world()
        stack.callback(site.stop)
        yield site
