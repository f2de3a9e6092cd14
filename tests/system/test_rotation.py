"""Rotation with real processes: under a stream of entries, and killed half way."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.machine import eventually

WORLD = World(settings={"daily_limit": 1000})
ROTATED = WORLD.rotated(fresh=(1, 4), flipped=(("a", 0), ("b", 5)))


def random_entry(draw):
    words = (" ".join(f"{copy}-{n}" for n in draw.sample(range(6), 3)) for copy in "ab")
    return WORLD.answers(**dict(zip("ab", words, strict=True)))


def ready(organizer, number):
    eventually(lambda: organizer.version(WORLD, number)["state"] == "ready")


def rows(board):
    return [(row["team"], row["points"]) for row in board["results"]], board["baselines"]


def test_entries_keep_arriving_through_a_rotation_and_none_is_missed(site, provider):
    provider.delay = 0.02
    site.start("serve")
    site.start("worker")
    organizer = site.adduser("olga", "--organizer")
    organizer.publish(WORLD)
    teams, sent, stop = site.teams(WORLD, 3), [], threading.Event()

    def keep_entering(number):
        draw = random.Random(number)
        while not stop.wait(0.1):
            answers = random_entry(draw)
            sent.append((teams[number], teams[number].submit(WORLD, answers), answers))

    with ThreadPoolExecutor() as threads:
        streams = [threads.submit(keep_entering, number) for number in range(len(teams))]
        try:
            eventually(lambda: len(sent) > 20)
            expect(201, organizer.rotate(ROTATED))
            ready(organizer, 2)
            expect(200, organizer.apply(WORLD, 2))
            by_then = len(sent)
            eventually(lambda: len(sent) > by_then + 5)
        finally:
            stop.set()
    assert [stream.result() for stream in streams] == [None] * 3
    for team, submission_id, answers in sent:
        assert team.once(submission_id, "scored")["public"] == ROTATED.expected(answers, "public")
    for row in organizer.board(WORLD)["results"]:
        team = teams[int(row["team"].removeprefix("team-"))]
        own = [
            ROTATED.expected(answers, "public")["points"] for by, _, answers in sent if by is team
        ]
        assert (row["points"], row["entries"]) == (max(own), len(own))
    assert "Traceback" not in site.log
    assert "deadlock" not in site.log


def test_a_kill_during_an_apply_leaves_the_old_board_or_the_new_one(site):
    organizer, draw = site.adduser("olga", "--organizer"), random.Random(1)
    web, *_ = (site.start(command) for command in ("web", "worker", "sweep"))
    organizer.publish(WORLD)
    for team in site.teams(WORLD, 6):
        team.once(team.submit(WORLD, random_entry(draw)), "scored")
    boards = [rows(organizer.board(WORLD))]
    expect(201, organizer.rotate(ROTATED))
    ready(organizer, 2)
    started = time.monotonic()
    expect(200, organizer.apply(WORLD, 2))
    takes = time.monotonic() - started
    boards.append(rows(organizer.board(WORLD)))
    assert boards[0] != boards[1]

    def try_to_apply(number):
        with suppress(httpx2.TransportError):
            organizer.apply(WORLD, number)

    for attempt, share in enumerate((0.2, 0.5, 0.7, 0.9, 1.5)):
        old, new = boards[1 - attempt % 2], boards[attempt % 2]
        path = f"rounds/{WORLD.slug}/test-sets/{1 + attempt % 2}/restore/"
        ready(organizer, number := expect(201, organizer.post(path))["version"])
        with ThreadPoolExecutor(1) as thread:
            thread.submit(try_to_apply, number)
            time.sleep(takes * share)
            site.kill(web)
        web = site.start("web")
        applied = organizer.version(WORLD, number)["live"]
        assert rows(organizer.board(WORLD)) == (new if applied else old)
        assert (
            organizer.read(f"rounds/{WORLD.slug}/announcements/")["count"] == number - 2 + applied
        )
        expect(200, organizer.apply(WORLD, number))
        assert rows(organizer.board(WORLD)) == new
