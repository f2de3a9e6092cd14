"""A whole competition through HTTP, with a real worker, on both set-ups."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.api import expect
from tests.support.bundles import World, to_csv
from tests.support.machine import eventually


def test_a_competition_runs_from_bundle_to_awards(site, provider):
    world = World()
    at = f"rounds/{world.slug}"
    site.start("serve")
    organizer, visitor = site.adduser("olga", "--organizer"), site.api()
    organizer.publish(world)
    solver, climber, half, idle = site.teams(world, 4)

    entries = {
        solver: world.perfect("a", "c", "d"),
        climber: world.perfect("a", "b"),
        half: world.answers(c="cue"),
        idle: world.answers(),
    }
    ids = {
        team: team.submit(world, answers) for team, answers in entries.items() if team is not half
    }
    file = {"file": ("entry.csv", to_csv(entries[half]))}
    ids[half] = expect(202, half.post(f"{at}/submissions/", files=file))["id"]
    for team, answers in entries.items():
        scored = team.once(ids[team], "scored")
        assert (scored["public"], scored["private"]) == (world.expected(answers, "public"), None)
    assert visitor.ranking(world) == ["team-1", "team-0", "team-3", "team-2"]
    assert {text.split()[1][0] for _, text in provider.bought} == set(world.public)

    expect(409, organizer.post(f"{at}/finalize/"))
    expect(200, organizer.post(f"{at}/close/"))
    expect(409, idle.offer(world, world.perfect()))
    eventually(lambda: len(organizer.ranking(world, "private")) == 4)
    expect(403, solver.get(f"{at}/leaderboard/?board=private"))
    assert solver.entry(ids[solver])["private"] is None

    expect(200, organizer.post(f"{at}/finalize/"))
    assert visitor.ranking(world, "private") == ["team-0", "team-2", "team-1", "team-3"]
    for team, answers in entries.items():
        assert team.entry(ids[team])["private"] == world.expected(answers, "private")
    awards = visitor.read(f"{at}/awards/")["results"]
    assert [(a["place"], a["team"], a["amount"], a["currency"]) for a in awards] == [
        (1, "team-0", "4000.00", "USD"),
        (2, "team-2", "2000.00", "USD"),
    ]
    assert len(provider.bought) == len(set(provider.bought))
    assert "HIDDEN" not in site.log
    assert "Traceback" not in site.log


def test_twenty_entries_at_once_do_not_overrun_a_limit_of_five(site):
    world = World(settings={"daily_limit": 5})
    site.start("serve")
    site.adduser("olga", "--organizer").publish(world)
    for team in site.teams(world, 3):
        with ThreadPoolExecutor(20) as threads:
            replies = threads.map(team.offer, [world] * 20, [world.perfect()] * 20)
        assert sorted(reply.status_code for reply in replies) == [202] * 5 + [429] * 15
        assert team.read(f"rounds/{world.slug}/submissions/")["count"] == 5
