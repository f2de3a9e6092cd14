"""Real workers under every fault. `make faults` runs the long form."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2

from tests.support.api import expect
from tests.support.bundles import World
from tests.support.machine import eventually
from tests.system.chaos import Chaos

WORLD = World(size=15, settings={"daily_limit": 1000, "final_picks": 1})
TEAMS = 5
ENTRIES_A_MISHAP = 5


def random_entry(draw):
    """Descriptions with verdicts of their own, about a fifth of them shared between entries."""

    def description(copy):
        if draw.random() < 0.2:
            return draw.choice(["", "cue", "brand"])
        return " ".join(f"{copy}-{n}" for n in draw.sample(range(WORLD.size), 4))

    return WORLD.answers(**{copy: (description(copy), description(copy)) for copy in WORLD.names})


def insist(team, answers, key):
    """As a careful program does: the same key until the server has answered."""

    def accepted():
        with suppress(httpx2.TransportError):
            reply = team.offer(WORLD, answers, key=key)
            return reply.status_code != 503 and expect(202, reply)["id"]

    return eventually(accepted, every=0.3)


def test_no_entry_is_lost_stuck_or_scored_otherwise_than_in_a_calm_run(
    site, provider, pytestconfig
):
    draw = random.Random(pytestconfig.getoption("fault_seed"))
    waves = pytestconfig.getoption("fault_entries") // ENTRIES_A_MISHAP
    site.environment |= {"PERILUNE_JUDGE_CONCURRENCY": "8", "PERILUNE_JUDGE_TIMEOUT": "3"}
    provider.delay = 0.04
    organizer = site.adduser("olga", "--organizer")
    chaos = Chaos(site, provider, draw)
    organizer.publish(WORLD)
    teams = site.teams(WORLD, TEAMS)

    mishaps = []
    while len(mishaps) < waves:
        mishaps += draw.sample(chaos.mishaps, len(chaos.mishaps))
        mishaps.append(chaos.freeze_a_worker_past_its_lease)
    sent = []
    for wave, mishap in enumerate(mishaps[:waves]):
        entries = [
            (draw.choice(teams), random_entry(draw), f"{wave}-{n}") for n in range(ENTRIES_A_MISHAP)
        ]
        calls = len(provider.bought)
        ids = [insist(*entry) for entry in entries[:-1]]
        eventually(lambda: len(provider.bought) > calls + 10)  # noqa: B023
        with ThreadPoolExecutor(1) as thread:
            during = thread.submit(insist, *entries[-1])
            mishap()
        sent += zip([*ids, during.result()], entries, strict=True)

    eventually(lambda: organizer.post(f"rounds/{WORLD.slug}/close/").status_code == 200)
    eventually(lambda: organizer.ranking(WORLD, "private"))
    chaos.kill_a_worker()
    organizer.finalize(WORLD)

    finals = 0
    for submission_id, (team, answers, _) in sent:
        entry = team.entry(submission_id)
        assert entry["public"] == WORLD.expected(answers, "public")
        assert entry["private"] == (WORLD.expected(answers, "private") if entry["final"] else None)
        finals += entry["final"]
    board = organizer.board(WORLD)["results"]
    assert (sum(row["entries"] for row in board), finals) == (len(sent), TEAMS)
    for row in board:
        team = teams[int(row["team"].removeprefix("team-"))]
        own = [WORLD.expected(answers, "public") for _, (by, answers, _) in sent if by is team]
        assert row["points"] == max(result["points"] for result in own)
    assert "HIDDEN" not in site.log
    needed = len(set(provider.bought))
    print(f"{len(sent)} entries, {needed} verdicts, {len(provider.bought) - needed} bought again")
