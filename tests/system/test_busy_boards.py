"""A board that many read is answered from memory. Everyone must still get what is theirs alone."""

import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import httpx2
import pytest

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.machine import eventually

WORLD = World()
API, PAGE = f"rounds/{WORLD.slug}/leaderboard/", f"/rounds/{WORLD.slug}/leaderboard/"


@contextmanager
def crowd(*requests):
    """Asks for each (client, address) over and over."""
    done = threading.Event()

    def ask(person, address):
        with httpx2.Client(base_url=person.base_url, headers=person.headers) as client:
            while not done.wait(0.005):
                client.get(address)

    threads = [threading.Thread(target=ask, args=one) for one in requests for _ in range(5)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()


def from_memory(person, address):
    """Only an answer with a row put in has an ETag of two parts."""
    return eventually(lambda: "-" in (seen := person.get(address)).headers["ETag"] and [seen])[0]


@pytest.fixture
def scene(site):
    site.start("serve")
    olga = site.adduser("olga", "--organizer")
    olga.publish(WORLD)
    ann, bob, idle = site.teams(WORLD, 3)
    for team, answers in ((ann, WORLD.perfect()), (bob, WORLD.answers(a="cue"))):
        team.once(team.submit(WORLD, answers), "scored")
    with closing(site.api()) as visitor:
        yield olga, ann, bob, idle, visitor


def test_a_busy_board_gives_each_reader_what_a_quiet_one_does(site, scene):
    olga, ann, bob, idle, visitor = scene
    [ann_id, bob_id, _] = (one["id"] for one in olga.read(f"rounds/{WORLD.slug}/teams/")["results"])
    pages = [f"{site.address}{PAGE}rows/{team}/" for team in (ann_id, bob_id, 0)]
    pages += [f"{site.address}{PAGE}rows/{ann_id}/?search=team-1"]
    quiet = [one.read(API) for one in scene]
    assert len({str(one) for one in quiet}) == 4

    def tables():
        # Without the plot, which ends at the present minute.
        return [visitor.get(page).text.partition("<section")[0] for page in pages]

    onlooker = site.adduser("onlooker")
    expect(201, olga.upload(World("other").zip()))
    expect(202, olga.post("rounds/other/open/"))
    eventually(lambda: visitor.get("rounds/other/").is_success)
    elsewhere = site.api(ann.post("tokens/", json={"name": "A", "round": "other"}).json()["token"])
    quiet_tables = tables()
    assert [">You<" in one for one in quiet_tables] == [True, True, False, False]
    assert "Your team is 1st" in quiet_tables[3]
    private = f"{API}?board=private"
    asked = [(ann, API), (olga, API), (olga, private), (visitor, pages[0]), (visitor, pages[3])]
    with crowd(*asked):
        for person, address in ((ann, API), (visitor, pages[0]), (visitor, pages[3])):
            from_memory(person, address)
        assert [one.read(API) for one in scene] == quiet
        assert (onlooker.read(API), elsewhere.get(API).status_code) == (quiet[-1], 403)
        assert tables() == quiet_tables
        assert [one.get(private).status_code for one in scene] == [200, 403, 403, 403, 403]

        own = from_memory(ann, API)
        assert own.headers["Cache-Control"] == "private, no-cache"
        assert own.headers.keys() == olga.get(API).headers.keys()
        again = {"If-None-Match": own.headers["ETag"]}
        assert eventually(lambda: ann.get(API, headers=again).status_code == 304)
        assert bob.get(API, headers=again).json()["own"]["team"] == "team-1"
        assert visitor.get(API, headers={"Host": "elsewhere.example"}).status_code == 400

        idle.submit(WORLD, WORLD.answers(a="cue", b="cue"))
        eventually(lambda: (from_memory(bob, API).json()["own"] or {}).get("rank") == 3)
        eventually(lambda: visitor.ranking(WORLD) == ["team-0", "team-2", "team-1"])
        expect(200, bob.patch(f"rounds/{WORLD.slug}/team/", json={"team": "Renamed"}))
        eventually(lambda: from_memory(bob, API).json()["own"]["team"] == "Renamed")

        assert bob.delete(f"tokens/{bob.read('tokens/')['results'][0]['id']}/").status_code == 204
        assert expect(401, bob.get(f"rounds/{WORLD.slug}/submissions/"))["code"] == "bad_token"
        eventually(lambda: bob.get(API).status_code == 401)


def test_a_busy_board_stays_frozen(site, scene):
    olga, _, bob, _, visitor = scene
    with crowd((bob, API), (olga, API)):
        before = from_memory(bob, API).json()["own"]
        soon = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
        expect(200, olga.patch(f"rounds/{WORLD.slug}/settings/", json={"freeze": soon}))
        eventually(lambda: visitor.read(API)["frozen_at"])
        bob.once(bob.submit(WORLD, WORLD.perfect()), "scored")
        assert olga.read(API)["results"][1]["score"] == 1
        for _ in range(50):
            assert from_memory(bob, API).json()["own"] == before
