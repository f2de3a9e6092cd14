"""Downloads that outlive their view, from a real web process on PostgreSQL."""

from contextlib import ExitStack, closing

import httpx2
import psycopg
import pytest

from tests.stored import BACKUPS, recorded
from tests.support.installs import Install
from tests.support.machine import eventually

ENTRIES = 3000
EXPORT = "rounds/open/exports/descriptions.csv"
# Far more than the sockets hold, so that the server is still reading when the client stops.
_ADD_ENTRIES = f"""
from competition.models import Submission
first = Submission.objects.filter(round__slug="open").first()
answers = [{{"copy": "a", "trigger": "x" * 20_000, "behavior": ""}}]
Submission.objects.bulk_create(
    Submission(round=first.round, team=first.team, number=n, answers=answers, arrived=first.arrived)
    for n in range(100, 100 + {ENTRIES})
)
"""
_OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


@pytest.fixture
def crowded(tmp_path, provider, postgres):
    with closing(Install(tmp_path / "site", provider, postgres)) as site:
        site.says("restore", BACKUPS[-1])
        site.python(_ADD_ENTRIES)
        site.start("web")
        yield site


def test_slow_readers_leave_the_database_to_others(crowded):
    olga, visitor = crowded.api(recorded(BACKUPS[-1])["tokens"]["olga"]), crowded.api()
    [archive] = crowded.data.glob("files/archives/final/*")
    archive.write_bytes(bytes(60_000_000))
    with ExitStack() as stalled:

        def start(person, path):
            return stalled.enter_context(person.stream("GET", path)).status_code

        assert [start(olga, EXPORT) for _ in range(5)] == [200] * 4 + [429]
        assert {start(visitor, "rounds/final/revealed.zip") for _ in range(10)} == {200}
        assert olga.read("rounds/draft/")["state"] == "draft"
        with psycopg.connect(crowded.environment["DATABASE_URL"]) as database:
            assert database.execute(f"SELECT count(*) {_OTHERS}").fetchone()[0] < 10


def test_a_dropped_download_frees_its_connection_and_a_failed_one_shows(crowded):
    olga = crowded.api(recorded(BACKUPS[-1])["tokens"]["olga"])
    for _ in range(20):  # More than the pool holds.
        with olga.stream("GET", EXPORT) as response:
            assert next(response.iter_bytes()).startswith(b"id,team,")
        eventually(lambda: olga.get("rounds/open/exports/teams.csv").status_code == 200)
    assert olga.get(EXPORT).text.count("x,") == ENTRIES

    with (
        olga.stream("GET", EXPORT) as response,
        psycopg.connect(crowded.environment["DATABASE_URL"], autocommit=True) as database,
    ):
        database.execute(f"SELECT pg_terminate_backend(pid) {_OTHERS}")
        with pytest.raises(httpx2.TransportError):
            response.read()
    eventually(lambda: olga.get("rounds/open/exports/teams.csv").status_code == 200)
