"""What waits for a place in Django keeps the time at which it arrived."""

import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import pytest

from perilune.admitting import PLACES, Places
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.machine import eventually

WORLD = World()


@pytest.fixture
def olga(local_site):
    local_site.start("serve")
    organizer = local_site.adduser("olga", "--organizer")
    organizer.publish(WORLD)
    return organizer


def begin_entry(site, team, length):
    sender = socket.create_connection(("127.0.0.1", site.port), timeout=90)
    head = [
        f"POST /api/v1/rounds/{WORLD.slug}/submissions/ HTTP/1.1",
        *("Host: 127.0.0.1", "Content-Type: application/json", f"Content-Length: {length}"),
        f"Authorization: {team.headers['Authorization']}",
    ]
    sender.sendall("\r\n".join([*head, "", ""]).encode())
    return sender


def test_entries_that_came_in_time_count_however_long_they_wait(local_site, olga):
    teams, body = local_site.teams(WORLD, 5 * PLACES), json.dumps({"answers": WORLD.answers()})
    with (
        closing(sqlite3.connect(local_site.folder / "data/perilune.sqlite3", timeout=60)) as held,
        ExitStack() as stack,
        ThreadPoolExecutor(1) as thread,
    ):
        closes = datetime.now(UTC) + timedelta(seconds=4)
        held.execute("UPDATE competition_round SET closes = ?", [f"{closes:%F %T.%f}"])
        held.commit()
        held.execute("BEGIN IMMEDIATE")  # Every place fills with an entry that waits for this.
        senders = [stack.enter_context(begin_entry(local_site, one, len(body))) for one in teams]
        *on_time, dawdler = senders
        for sender in on_time:
            sender.sendall(body.encode())
        dawdler.sendall(body[:-1].encode())
        eventually(lambda: datetime.now(UTC) > closes)
        dawdler.sendall(b"}")
        late = thread.submit(teams[0].offer, WORLD, WORLD.answers())
        held.rollback()
        assert [int(one.recv(12)[9:]) for one in senders] == [202] * len(on_time) + [409]
        assert expect(409, late.result())["code"] == "closed"


def test_stalled_uploads_keep_nobody_else_waiting(local_site, olga):
    [team] = local_site.teams(WORLD, 1)
    with ExitStack() as stack:
        for length in (1000, 500_000, 50_000_000) * (2 * PLACES):
            stack.enter_context(begin_entry(local_site, team, length)).sendall(b"{")
        assert team.once(team.submit(WORLD, WORLD.perfect()), "scored")["public"]["score"] == 1


def test_a_place_goes_to_the_longest_waiter_and_not_to_whoever_just_left():
    places, served = Places(1), []

    def visit(name):
        with places.one():
            served.append(name)

    def hold_and_come_back():
        with places.one():
            for number in range(3):
                threads.submit(visit, number)
                eventually(lambda count=number + 1: len(places._waiting) == count)
        visit("again")

    with ThreadPoolExecutor(4) as threads:
        threads.submit(hold_and_come_back).result()
    assert served == [0, 1, 2, "again"]
