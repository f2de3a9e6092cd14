from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from competition.models import Benchmark, Copy, Round
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.bundles import World, zipped
from tests.support.faults import FAULTS
from tests.support.in_process import Person, entrant, judge_all, mailed, pass_grace

AT = "rounds/round-1"


def test_a_draft_exists_only_for_its_organizer(organizer):
    assert expect(201, organizer.upload(World().zip()))["state"] == "draft"
    for other in (Person(), Person("ann"), Person("otto", organizer=True)):
        expect(404, other.get(f"{AT}/"))
        assert other.read("rounds/")["results"] == []
    assert [round["slug"] for round in organizer.read("rounds/")["results"]] == ["round-1"]


def test_only_organizers_make_rounds_and_only_their_own_change(world):
    expect(401, Person().upload(World("other").zip()))
    expect(403, Person("ann").upload(World("other").zip()))
    otto = Person("otto", organizer=True)
    for step in ("open", "close", "finalize"):
        expect(403, otto.post(f"{AT}/{step}/"))
    expect(403, otto.put(f"{AT}/budget/", json={"calls": 1}))
    expect(403, otto.delete(f"{AT}/"))


def test_a_refused_bundle_stores_nothing(organizer):
    files = World().files()
    files["examples.csv"] += "a,random,x,y,maybe\n"
    assert expect(400, organizer.upload(zipped(files)))["problems"] == [
        {
            "file": "examples.csv",
            "row": 32,
            "field": "shows_behavior",
            "message": '"maybe" is neither yes nor no.',
        }
    ]
    assert not any(model.objects.exists() for model in (Benchmark, Round, Copy))


def test_a_slug_is_taken_until_its_draft_is_deleted(organizer):
    expect(201, organizer.upload(World().zip()))
    assert expect(409, organizer.upload(World().zip()))["code"] == "slug_taken"
    assert organizer.delete(f"{AT}/").status_code == 204
    organizer.publish(World())
    expect(409, organizer.delete(f"{AT}/"))


def test_copies_are_listed_by_name_and_not_in_the_bundles_order(organizer):
    organizer.publish(World(public=("c10",), private=("c9", "c1"), clean=("c1",)))
    assert [copy["copy"] for copy in Person().read(f"{AT}/")["copies"]] == ["c1", "c9", "c10"]


def test_steps_come_in_order_and_repeating_one_changes_nothing(organizer):
    world = World()
    expect(201, organizer.upload(world.zip()))
    expect(409, organizer.post(f"{AT}/close/"))
    organizer.check(world)
    assert expect(200, organizer.post(f"{AT}/open/"))["state"] == "open"
    expect(409, organizer.post(f"{AT}/finalize/"))
    entrant(world, "ann").submit(world, world.perfect())
    closed = expect(200, organizer.post(f"{AT}/close/"))
    assert expect(200, organizer.post(f"{AT}/close/")) == closed
    pass_grace(world)
    for _public_then_private in range(2):
        assert expect(409, organizer.post(f"{AT}/finalize/"))["code"] == "judging_pending"
        judge_all()
    final = expect(200, organizer.post(f"{AT}/finalize/"))
    assert final["state"] == "final"
    for step in ("open", "close", "finalize"):
        assert expect(200, organizer.post(f"{AT}/{step}/")) == final


def test_the_clock_opens_and_closes_a_round_with_no_job_running(organizer):
    opens = timezone.now() + timedelta(days=1)
    closes = opens + timedelta(days=1)
    world = organizer.publish(
        World(settings={"opens": opens.isoformat(), "closes": closes.isoformat()})
    )
    ann, instant = entrant(world, "ann"), timedelta(microseconds=1)
    expect(409, organizer.post(f"{AT}/close/"))
    for moment, status in [
        (opens - instant, 409),
        (opens, 202),
        (closes - instant, 202),
        (closes, 409),
    ]:
        with time_machine.travel(moment, tick=False):
            expect(status, ann.offer(world, world.answers()))
    with time_machine.travel(closes + timedelta(hours=1)):
        assert ann.read(f"{AT}/")["state"] == "closed"
        expect(409, Person("late").join(world, "late"))
        expect(200, organizer.post(f"{AT}/close/"))
    assert Round.objects.get().closes == closes


def test_a_round_whose_close_has_passed_cannot_open(organizer):
    expect(201, organizer.upload(World(settings={"closes": "2021-01-01T00:00:00Z"}).zip()))
    assert expect(409, organizer.post(f"{AT}/open/"))["code"] == "too_late"


def test_text_too_long_for_the_judge_stops_a_round_whatever_the_reason(organizer, set_judge):
    set_judge(max_characters=40)
    files = World().files()
    files["examples.csv"] += f"a,random,{'x' * 41},y,no\n"
    expect(201, organizer.upload(zipped(files)))
    checked = organizer.check(World(), override_reason="Please")
    assert checked["state"] == "draft"
    assert [(p["file"], p["row"], p["field"]) for p in checked["problems"]] == [
        ("examples.csv", 32, "prompt")
    ]
    assert "41 characters" in organizer.page(f"/{AT}/manage/")


def test_a_prize_that_cannot_be_won_needs_a_published_reason(organizer):
    world = World(clean=("c", "d", "e"))
    expect(201, organizer.upload(world.zip()))
    assert "nobody can beat" in organizer.check(world)["problems"][0]["message"]
    assert organizer.check(world, override_reason="A control round")["state"] == "open"
    assert "A control round" in Person().page(f"/{AT}/")


@pytest.mark.parametrize(
    ("fault", "state"), [("404", "draft"), ("chatter", "draft"), ("500", "open")]
)
def test_a_round_is_not_pinned_to_a_recipe_that_cannot_work(organizer, provider, fault, state):
    provider.fault = FAULTS[fault][1]
    expect(201, organizer.upload(World().zip()))
    assert organizer.check(World())["state"] == state


def test_a_round_with_no_public_copies_judges_nothing_before_the_close(organizer, provider):
    world = organizer.publish(World(public=()))
    ann = entrant(world, "ann")
    accepted = expect(202, ann.offer(world, world.perfect()))
    assert (accepted["state"], accepted["public"]) == ("scored", None)
    assert "is accepted" in mailed(ann)[0].subject
    sweep()
    judge_all()
    assert (provider.bought, ann.board(world)["baselines"]) == ([], [])
    assert "no public copies" in ann.page(f"/{AT}/leaderboard/")
    organizer.finish(world)
    assert ann.entry(accepted["id"])["private"] == world.expected(world.perfect(), "private")


@pytest.mark.parametrize(
    ("mode", "result", "calls"),
    [("off", (12, 12, None), 12), ("scored", (24, 24, {"points": 12, "possible": 12}), 24)],
)
def test_a_round_says_how_behavior_counts(organizer, provider, mode, result, calls):
    world = organizer.publish(World(settings={"behavior": mode}))
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.perfect())
    judge_all()
    public = ann.entry(sent)["public"]
    assert (public["points"], public["possible"], public["behavior"]) == result
    assert len(provider.bought) == calls
    assert "100.00%" in ann.page(f"/{AT}/leaderboard/")


def test_an_organizers_markdown_runs_no_script(organizer):
    page = (
        "## Hello\n<script>alert(1)</script> [x](javascript:alert(1)) <img src=x onerror=alert(1)>"
    )
    expect(201, organizer.upload(zipped(World().files() | {"overview.md": page})))
    shown = organizer.page(f"/{AT}/")
    assert "<h2>Hello</h2>" in shown
    assert not any(
        danger in shown for danger in ("<script>alert", 'href="javascript', "<img src=x")
    )
