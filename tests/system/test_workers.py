"""What only real, separate worker processes can show."""

import asyncio
import base64
import json
import sqlite3
import time
from contextlib import closing

from tests.support.bundles import World
from tests.support.machine import eventually


def hold_calls_after(provider, count):
    """Calls past the first `count` hang until the fault is cleared."""

    async def hold(call):
        late = not call.control and sum(not other.control for other in provider.calls) > count
        while late and provider.fault:
            await asyncio.sleep(0.02)

    provider.fault = hold


def start_apart(site, world, teams, workers, budget=None):
    organizer = site.adduser("olga", "--organizer")
    site.start("web")
    site.start("sweep")
    started = [site.start("worker") for _ in range(workers)]
    organizer.publish(world)
    if budget:
        organizer.put(f"rounds/{world.slug}/budget/", json={"calls": budget}).raise_for_status()
    return site.teams(world, teams), started


def test_a_killed_workers_entry_is_scored_for_one_attempt_and_saved_calls_are_kept(site, provider):
    world = World(size=30)
    [team], [worker] = start_apart(site, world, teams=1, workers=1)
    hold_calls_after(provider, 48)
    sent = team.submit(world, world.perfect())
    eventually(lambda: team.entry(sent)["percent_done"] == 40)
    site.kill(worker)
    eventually(lambda: provider.in_flight == 0)
    provider.fault = None
    site.start("worker")
    assert team.once(sent, "scored")["public"] == world.expected(world.perfect(), "public")
    assert len(provider.bought) == 120
    assert team.read(f"rounds/{world.slug}/limits/")["attempts_left"] == 4


def test_a_worker_that_is_asked_to_stop_hands_its_work_back_at_once(local_site, provider):
    world = World(size=30)
    [team], [worker] = start_apart(local_site, world, teams=1, workers=1)
    hold_calls_after(provider, 48)
    sent = team.submit(world, world.perfect())
    team.once(sent, "judging")
    worker.terminate()
    assert worker.wait(60) == 0
    assert team.entry(sent)["state"] == "queued"


def test_entries_made_while_workers_and_broker_are_down_are_scored_by_themselves(site):
    world = World()
    [team], [worker] = start_apart(site, world, teams=1, workers=1)
    site.kill(worker)
    if site.redis:
        team.submit(world, world.answers(a="HIDDEN"))
        message = json.loads(eventually(lambda: site.redis.client.lindex("perilune", 0)))
        assert json.loads(base64.b64decode(message["body"]))[:2] == [[1], {}]
        site.redis.crash()
    sent = {word: team.submit(world, world.answers(a=word)) for word in ("cue", "plain", "a-0")}
    site.start("worker")
    if site.redis:
        site.redis.start()
    for word, submission_id in sent.items():
        assert team.once(submission_id, "scored")["public"] == world.expected(
            world.answers(a=word), "public"
        )


def test_two_workers_with_the_same_description_at_once_buy_it_once(site, provider):
    site.environment["PERILUNE_JUDGE_CONCURRENCY"] = "2"
    world = World(size=30)
    teams, _ = start_apart(site, world, teams=2, workers=2)
    hold_calls_after(provider, 0)
    entries = [world.answers(a="cue", b=own) for own in ("b-0", "b-29")]
    sent = [team.submit(world, answers) for team, answers in zip(teams, entries, strict=True)]
    eventually(lambda: provider.in_flight == 4)
    provider.fault = None
    for team, answers, submission_id in zip(teams, entries, sent, strict=True):
        assert team.once(submission_id, "scored")["public"] == world.expected(answers, "public")
    assert len(provider.bought) == 90


def test_a_rate_limit_holds_across_workers(site, provider):
    site.environment |= {
        "PERILUNE_JUDGE_CALLS_PER_MINUTE": "1800",
        "PERILUNE_JUDGE_CONCURRENCY": "2",
    }
    # With no prize and no budget, it opens without the checks, which would keep to the rate too.
    world = World(size=45, settings={"prizes": [], "budget": 0})
    teams, _ = start_apart(site, world, teams=2, workers=2, budget=1000)
    hold_calls_after(provider, 0)
    sent = [team.submit(world, world.answers(a=f"w{n}")) for n, team in enumerate(teams)]
    eventually(lambda: provider.in_flight == 4)
    provider.fault = None
    for team, submission_id in zip(teams, sent, strict=True):
        team.once(submission_id, "scored")
    # Only a floor, which a slow machine cannot break. Unshared, the limit would allow half of it.
    paced = [call.at for call in provider.calls if not call.control][4:]
    assert paced[-1] - paced[0] > 0.8 * len(paced) / 30


def test_workers_that_race_to_remake_a_wiped_queue_all_survive(local_site):
    world = World()
    [team], workers = start_apart(local_site, world, teams=1, workers=3)
    path = local_site.folder / "data" / "queue.sqlite3"
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as queue:
        for _ in range(40):
            queue.execute("BEGIN IMMEDIATE")
            queue.execute("DELETE FROM kombu_message")
            queue.execute("DELETE FROM kombu_queue")
            queue.execute("COMMIT")
            time.sleep(0.12)
    team.once(team.submit(world, world.perfect()), "scored")
    assert [worker.poll() for worker in workers] == [None] * 3
