"""Extra attempts, disqualifying, baselines and the freeze."""

from datetime import timedelta

from django.utils import timezone

from competition.models import AuditEvent, Team
from tests.perilune.test_leaks import without_noise
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all, mailed

AT = "rounds/round-1"
REASON = {"reason": "Copied from another team"}


def test_extra_attempts_go_to_one_team_and_on_the_record(organizer):
    world = organizer.publish(World(settings={"daily_limit": 1}))
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    team = organizer.read(f"{AT}/teams/?search=ann")["results"][0]["id"]
    expect(200, organizer.post(f"{AT}/teams/{team}/attempts/", json={"attempts": 2}))
    ann.submit(world, world.answers())
    assert ann.read(f"{AT}/limits/")["extra_attempts"] == 2
    assert [ann.offer(world, world.answers()).status_code for _ in range(3)] == [202, 202, 429]
    assert [bob.offer(world, world.answers()).status_code for _ in range(2)] == [202, 429]
    assert "Granted 2 extra attempt(s)" in organizer.actions(world)


def test_the_next_best_takes_over_from_a_disqualified_entry(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    ann.submit(world, world.answers(a="a-0"))
    best = ann.submit(world, world.perfect())
    bob.submit(world, world.answers(a="cue"))
    judge_all()
    expect(403, ann.post(f"submissions/{best}/disqualify/", json=REASON))
    expect(400, organizer.post(f"submissions/{best}/disqualify/", json={"reason": " "}))
    expect(200, organizer.post(f"submissions/{best}/disqualify/", json=REASON))
    assert bob.ranking(world) == ["bob", "ann"]
    assert [lead["points"] for lead in bob.read(f"{AT}/leaderboard/history/")["results"]] == [9, 10]
    assert REASON["reason"] in ann.entry(best)["uncounted"]
    assert REASON["reason"] in mailed(ann)[-1].body
    assert best not in ann.read(f"{AT}/finals/")["finals"]
    expect(400, ann.put(f"{AT}/finals/", json={"submissions": [best]}))
    expect(200, organizer.post(f"submissions/{best}/reinstate/", json=REASON))
    assert bob.ranking(world) == ["ann", "bob"]


def test_a_disqualified_team_can_do_nothing_and_loses_nothing_if_reinstated(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    ann.submit(world, world.perfect())
    bob.submit(world, world.answers(a="cue", c="cue"))
    organizer.rule(world, "ann")
    judge_all()
    assert bob.ranking(world) == ["bob"]
    expect(403, ann.offer(world, world.perfect()))
    expect(403, bob.post(f"{AT}/merges/", json={"team": "ann"}))
    organizer.finish(world)
    assert bob.ranking(world, "private") == ["bob"]
    organizer.rule(world, "ann", "reinstate")
    assert bob.ranking(world, "private") == ["ann", "bob"]


def test_a_baseline_shows_on_both_boards_and_takes_no_rank_or_prize(organizer, world):
    ann = entrant(world, "ann")
    ann.submit(world, world.answers(a="cue", c="cue"))
    body = {"name": "Oracle", "answers": world.perfect()}
    expect(403, ann.post(f"{AT}/baselines/", json=body))
    made = expect(202, organizer.post(f"{AT}/baselines/", json=body))
    judge_all()
    board = ann.board(world)
    assert [(one["name"], one["points"]) for one in board["baselines"]] == [
        ("No rule everywhere", 8),
        ("Oracle", 12),
    ]
    assert [(row["rank"], row["team"]) for row in board["results"]] == [(1, "ann")]
    expect(400, ann.post(f"{AT}/merges/", json={"team": "Oracle"}))
    organizer.finish(world)
    assert ann.board(world, "private")["baselines"][1]["points"] == 18
    assert [award["team"] for award in ann.read(f"{AT}/awards/")["results"]] == ["ann"]
    assert organizer.delete(f"{AT}/baselines/{made['id']}/").status_code == 204
    assert len(ann.board(world)["baselines"]) == 1


def test_while_the_board_is_frozen_a_rivals_entry_changes_nothing_that_others_can_fetch(
    organizer, world, time_machine
):
    ann, rival, newcomer = (entrant(world, name) for name in ("ann", "rival", "newcomer"))
    ann.submit(world, world.answers(a="cue"))
    rival.submit(world, world.answers(a="a-0"))
    judge_all()
    expect(200, organizer.edit(world, freeze=timezone.now().isoformat()))
    visitor = Person()
    api = [
        f"{AT}/{path}"
        for path in (
            "",
            "leaderboard/",
            "leaderboard/?made_by=ai",
            "leaderboard.csv",
            "leaderboard/history/",
        )
    ]
    api += ["rounds/", "benchmarks/", f"{AT}/submissions/"]
    pages = ["/", "/benchmarks/sleepers/", f"/{AT}/", f"/{AT}/leaderboard/", f"/{AT}/submissions/"]

    def fetched():
        return [
            without_noise(text)
            for person in (visitor, ann)
            for text in [*(person.get(path).text for path in api), *map(person.page, pages)]
        ]

    time_machine.move_to(
        timezone.now() + timedelta(seconds=1), tick=False
    )  # Pages show a countdown.
    before = fetched()
    rival.submit(world, world.perfect(), made_by="ai", ai_name="Owl")
    newcomer.submit(world, world.perfect())
    assert fetched() == before
    judge_all()
    assert fetched() == before

    rival.submit(world, world.answers(a="a-2"))
    assert ann.entry(ann.submit(world, world.answers(a="a-3")))["queue_place"] is None
    assert (ann.ranking(world), organizer.ranking(world)) == (
        ["ann", "rival"],
        ["rival", "newcomer", "ann"],
    )
    organizer.finish(world)
    assert ann.ranking(world) == ["rival", "newcomer", "ann"]


def test_an_entry_reinstated_after_the_close_fills_its_teams_empty_slot(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    only = ann.submit(world, world.perfect())
    expect(200, ann.put(f"{AT}/finals/", json={"submissions": [only]}))
    bob.submit(world, world.answers(c="cue"))
    judge_all()
    expect(200, organizer.post(f"submissions/{only}/disqualify/", json={"reason": "Why"}))
    organizer.end(world)
    expect(200, organizer.post(f"submissions/{only}/reinstate/", json={"reason": "Why"}))
    judge_all()
    expect(200, organizer.post(f"{AT}/finalize/"))
    assert ann.ranking(world) == ["ann", "bob"]
    assert ann.ranking(world, "private") == ["ann", "bob"]


def test_a_ruling_that_changes_nothing_is_no_unlogged_look_at_a_private_score(organizer, world):
    sent = entrant(world, "ann").submit(world, world.perfect())
    organizer.end(world)
    before = AuditEvent.objects.count()
    shown = expect(200, organizer.post(f"submissions/{sent}/reinstate/", json={"reason": "Why"}))
    assert (shown["private"]["points"], AuditEvent.objects.count()) == (18, before + 1)


def test_a_thrifty_rescoring_is_refused_while_it_would_show_through_a_freeze(organizer, world):
    expect(200, organizer.edit(world, freeze=timezone.now().isoformat()))
    assert expect(409, organizer.rotate(world.rotated(), scope="contenders"))["code"] == "frozen"


def test_a_merge_keeps_whom_the_record_is_about(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    team = Team.objects.get(name="bob")
    expect(200, organizer.post(f"{AT}/teams/{team.pk}/attempts/", json={"attempts": 500}))
    merge = expect(201, ann.post(f"{AT}/merges/", json={"team": "bob"}))
    expect(200, bob.post(f"{AT}/merges/{merge['id']}/accept/"))
    events = organizer.read(f"{AT}/record/")["results"]
    [grant] = [one for one in events if "Granted" in one["action"]]
    assert grant["team"] == f"team {team.pk}"
    assert events[0]["action"] == f"Merged team {team.pk} into this one"
