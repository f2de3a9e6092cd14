from datetime import timedelta

import pytest

from competition.entries import Entry, Note
from competition.errors import Conflict
from competition.models import Round
from judging.models import Evaluation
from perilune.flows.submitting import submit
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.in_process import entrant, judge_all, pass_grace

AT = "rounds/round-1"


def finals(person):
    return {one["id"] for one in person.read(f"{AT}/submissions/")["results"] if one["private"]}


def test_empty_slots_take_the_latest_entry_then_the_best_even_if_it_is_scored_late(
    organizer, world
):
    ann = entrant(world, "ann")
    best, _, latest = (
        ann.submit(world, a) for a in (world.perfect(), world.answers(), world.answers())
    )
    expect(200, organizer.post(f"{AT}/close/"))
    pass_grace(world)
    sweep()
    assert Round.objects.get().finals_fixed is None
    organizer.finish(world)
    assert finals(ann) == {best, latest}


def test_picks_are_judged_and_the_best_of_them_ranks(organizer, world, provider):
    ann = entrant(world, "ann")
    good, poor, _ = (
        ann.submit(world, world.answers(c=word)) for word in ("cue", "plain", "unpicked")
    )
    expect(200, ann.put(f"{AT}/finals/", json={"submissions": [poor]}))
    for picked in (poor, good):
        ann.browser.post(f"/submissions/{picked}/pick/", {"picked": "yes"})
    organizer.finish(world)
    assert finals(ann) == {good, poor}
    assert (
        ann.board(world, "private")["results"][0]["points"] == ann.entry(good)["private"]["points"]
    )
    assert {description for description, _ in provider.bought} == {"cue", "plain"}


def test_picks_must_be_few_the_teams_own_and_in_time(organizer, world):
    ann = entrant(world, "ann")
    own = [ann.submit(world, world.answers()) for _ in range(3)]
    rivals = entrant(world, "rival").submit(world, world.answers())
    expect(200, ann.put(f"{AT}/finals/", json={"submissions": own[:1]}))
    for picks in (own, [own[1], own[1]], [rivals], ["nonsense"], None):
        expect(400, ann.put(f"{AT}/finals/", json={"submissions": picks}))
    expect(200, organizer.post(f"{AT}/close/"))
    expect(409, ann.put(f"{AT}/finals/", json={"submissions": []}))
    assert [one["final"] for one in ann.read(f"{AT}/submissions/")["results"]] == [
        False,
        False,
        True,
    ]


def test_an_entry_in_flight_at_the_close_counts_and_finals_are_fixed_once(organizer, world):
    ann = entrant(world, "ann")
    expect(200, organizer.post(f"{AT}/close/"))
    sweep()

    def arrive_just_in_time():
        arrived = Round.objects.get().closes - timedelta(milliseconds=1)
        entry = Entry(world.perfect(), Note())
        return submit(round=Round.objects.get(), author=ann.user, entry=entry, arrived=arrived)

    in_flight = arrive_just_in_time()
    organizer.end(world)
    sweep()
    with pytest.raises(Conflict):
        arrive_just_in_time()
    assert [one.submission for one in Evaluation.objects.filter(split="private")] == [in_flight]


def test_private_copies_get_no_call_before_the_close(organizer, world, provider):
    entrant(world, "ann").submit(world, world.perfect())

    def copies_judged():
        sweep()
        judge_all()
        return {call.text.split()[1][0] for call in provider.calls if not call.control}

    assert copies_judged() == set(world.public)
    organizer.end(world)
    assert copies_judged() == set(world.names)
