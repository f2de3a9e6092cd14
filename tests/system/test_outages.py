"""With the disk full or the database down, nothing is acknowledged that is not stored.

A limit on the size of files stands for the full disk, since it needs no privileges: every write
past it fails, in the middle of a transaction or at its COMMIT.
"""

import os
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from tests.support.api import expect
from tests.support.bundles import World, zipped
from tests.support.machine import eventually, processes_in_group, require_process_tools
from tests.support.servers import Postgres

WORLD = World(settings={"daily_limit": 1000, "prizes": []})
PASSWORD = "a long passphrase"


@pytest.fixture
def postgres():
    """One of its own, since it is left in any state."""
    with closing(Postgres()) as server:
        yield server


class Night:
    """A running site, and a team that keeps count of what it was told."""

    def __init__(self, site):
        self.site, self.accepted, self.refused = site, {}, []
        self.organizer = site.adduser("olga", "--organizer")
        self.processes = [site.start(command) for command in ("web", "worker", "sweep")]
        self.organizer.publish(WORLD)
        [self.team] = site.teams(WORLD, 1)
        self.browser = httpx2.Client(base_url=site.address, timeout=90)
        self.browser.get("/accounts/signup/")
        signed_up = self.form(
            "/accounts/signup/", username="ann", email="a@example.org", password1=PASSWORD
        )
        assert signed_up.status_code == 302
        role = {"username": "ann", "role": "observer"}
        expect(200, self.organizer.post(f"rounds/{WORLD.slug}/roles/", json=role))

    def form(self, path, files=None, **fields):
        token = {"csrfmiddlewaretoken": self.browser.cookies["csrftoken"]}
        return self.browser.post(path, data=fields | token, files=files)

    def enter(self):
        """Whether a new entry was accepted."""
        key = f"entry-{len(self.accepted) + len(self.refused)}"
        reply = self.team.offer(WORLD, answers_for(key), key=key)
        if reply.status_code == 202:
            self.accepted[key] = reply.json()["id"]
        else:
            assert_unavailable(reply)
            self.refused.append(key)
        return reply.status_code == 202

    def limit_files(self, size):
        for process in self.processes:
            for pid in processes_in_group(process.pid):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def recovers(self):
        assert self.accepted
        assert self.refused
        eventually(self.enter, every=0.3)
        for key in self.refused:  # As a careful program does.
            self.accepted[key] = self.team.submit(WORLD, answers_for(key), key=key)
        for key, entry in self.accepted.items():
            scored = self.team.once(entry, "scored")
            assert scored["public"] == WORLD.expected(answers_for(key), "public")
        assert self.team.read(f"rounds/{WORLD.slug}/submissions/")["count"] == len(self.accepted)
        assert self.browser.get("/accounts/tokens/").status_code == 200
        assert [process.poll() for process in self.processes] == [None] * 3


def answers_for(key):
    return WORLD.answers(a=f"cue {key}")


def assert_unavailable(reply):
    assert (reply.status_code, "Retry-After" in reply.headers) == (503, True), reply.text
    assert "Try again" in reply.text


@pytest.fixture
def night(site):
    require_process_tools()
    running = Night(site)
    with closing(running.browser):
        yield running


def test_a_full_disk_loses_nothing_and_the_site_recovers_by_itself(night):
    site = night.site
    for _ in range(3):  # They are still being judged when the disk fills.
        assert night.enter()

    night.limit_files(0)
    # Each of these goes to a temporary file.
    large = zipped(World("large").files() | {"padding": os.urandom(3 * 2**20)})
    assert_unavailable(night.organizer.upload(large))
    assert_unavailable(night.form("/new-round/", files={"bundle": large}))
    compressible = zipped(World("large", size=3000).files())
    assert_unavailable(night.organizer.upload(compressible))
    if site.postgres:
        assert night.enter()  # Its disk is another.
        site.postgres.fill_disk()
    else:
        # This page only writes to the session, which a middleware saves.
        assert_unavailable(night.form(f"/rounds/{WORLD.slug}/manage/preview/"))
        assert night.browser.get(f"/rounds/{WORLD.slug}/leaderboard/").status_code == 200
    with ThreadPoolExecutor() as threads:
        form = threads.submit(night.form, "/accounts/tokens/", name="spare")
        assert not night.enter()
        assert_unavailable(form.result())

    if site.postgres:
        site.postgres.restart()  # It stops when it cannot write its log.
    night.limit_files(resource.RLIM_INFINITY)
    night.recovers()
    assert "spare" not in night.browser.get("/accounts/tokens/").text
    expect(404, night.organizer.get("rounds/large/"))
    expect(201, night.organizer.upload(large))
    assert "HIDDEN" not in site.log


@pytest.mark.parametrize("site", ["postgres and redis"], indirect=True)
def test_with_the_database_down_every_way_in_says_so_and_the_site_recovers_by_itself(night):
    assert night.enter()
    night.site.postgres.crash()
    browser = night.browser
    with ThreadPoolExecutor(8) as threads:  # At once, since each waits a while for a connection.
        replies = [
            threads.submit(browser.get, f"/rounds/{WORLD.slug}/leaderboard/"),
            threads.submit(night.site.api().get, f"rounds/{WORLD.slug}/leaderboard/"),
            threads.submit(night.form, "/accounts/tokens/", name="spare"),
            # These reach no view, and fail only as the page asks who is signed in.
            threads.submit(browser.get, "/nowhere/"),
            threads.submit(browser.post, "/accounts/tokens/"),
            threads.submit(browser.post, "/accounts/tokens/", content=bytes(1_500_000)),
        ]
        assert not night.enter()
    for reply in replies:
        assert_unavailable(reply.result())
    night.site.postgres.start()
    night.recovers()
