import pytest
from django.utils import timezone

from competition.models import Round
from perilune.flows.checking import check_and_open
from tests.support.api import expect
from tests.support.bundles import World, zipped
from tests.support.in_process import Person, entrant, judge_all, mailed, prepare_all, teammate

AT = "rounds/round-1"


def leak(organizer, *copies, **more):
    body = {"copies": copies, "reason": "A laptop was stolen"} | more
    return organizer.post(f"{AT}/leaks/", json=body)


def replace(organizer, slug, files):
    return organizer.put(f"rounds/{slug}/bundle/", files={"bundle": ("b.zip", zipped(files))})


def new_copies(slug):
    files = World(slug).files()
    return files | {"copies.csv": files["copies.csv"].replace("HIDDEN-true", "another")}


def test_a_pause_refuses_entries_at_no_cost_and_says_why(organizer, world):
    ann = entrant(world, "ann")
    expect(200, organizer.put(f"{AT}/pause/", json={"reason": "We suspect a leak"}))
    assert "We suspect a leak" in expect(409, ann.offer(world, world.perfect()))["message"]
    assert "We suspect a leak" in ann.page(f"/{AT}/")
    expect(200, organizer.delete(f"{AT}/pause/"))
    ann.submit(world, world.perfect())
    assert ann.read(f"{AT}/limits/")["attempts_left"] == 4


def test_a_dropped_copy_counts_no_more_and_cannot_come_back(organizer, world, provider):
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.perfect())
    judge_all()
    calls = len(provider.bought)
    assert expect(200, leak(organizer, "c", "B", drop=True))["version"] == 2
    prepare_all()
    expect(200, organizer.apply(world, 2))
    assert [copy["copy"] for copy in ann.read(f"{AT}/")["copies"]] == ["a", "d", "e"]
    assert len(provider.bought) == calls
    ann.submit(world, world.perfect())  # A file that still names them is still right.
    assert "has leaked" in expect(400, organizer.post(f"{AT}/test-sets/1/restore/"))["message"]
    assert "has leaked" in expect(400, organizer.rotate(world.rotated(fresh=range(6))))["message"]
    organizer.finish(world)
    entry = ann.entry(sent)
    assert (entry["public"]["possible"], entry["private"]["possible"]) == (6, 12)


def test_the_last_private_copy_cannot_be_dropped(organizer, world):
    assert "Void the round" in expect(400, leak(organizer, "c", "d", "e", drop=True))["message"]
    assert {one["how"] for one in organizer.read(f"{AT}/leaks/")["exposed"]} == {"public"}


@pytest.mark.parametrize("after_the_close", [False, True])
def test_a_cutoff_ranks_earlier_entries_only(organizer, world, after_the_close):
    expect(200, organizer.edit(world, title="Two finals"))
    thief, honest = entrant(world, "thief"), entrant(world, "honest")
    thief.submit(world, world.answers())
    honest.submit(world, world.answers(a="cue", c="cue"))
    stolen_at = timezone.now().isoformat()
    late = [thief.submit(world, world.perfect()) for _ in range(2)]
    judge_all()
    expect(200, leak(organizer, "c", "d"))
    if after_the_close:
        organizer.end(world)
        assert expect(409, organizer.post(f"{AT}/finalize/"))["code"] == "leaked"
    expect(200, organizer.put(f"{AT}/cutoff/", json={"before": stolen_at, "reason": "A leak"}))
    assert thief.ranking(world) == ["honest", "thief"]
    assert "Only entries from before" in thief.entry(late[0])["uncounted"]
    expect(409, thief.offer(world, world.perfect()))
    organizer.finish(world)
    assert thief.ranking(world, "private") == ["honest", "thief"]
    assert [award["team"] for award in thief.read(f"{AT}/awards/")["results"]] == ["honest"]


def test_a_void_round_hands_prizes_pages_and_teams_to_a_successor_with_new_copies(organizer, world):
    expect(200, organizer.edit(world, overview="Our own page"))
    ann = entrant(world, "ann")
    teammate(ann, "abe")
    ann.submit(world, world.perfect())
    body = {"reason": "Everything leaked", "slug": "round-2"}
    assert expect(200, organizer.post(f"{AT}/void/", json=body))["state"] == "draft"
    assert expect(200, organizer.post(f"{AT}/void/", json=body))["slug"] == "round-2"
    assert (ann.read(f"{AT}/")["state"], ann.read(f"{AT}/")["successor"]) == ("void", None)
    assert expect(409, ann.offer(world, world.perfect()))["code"] == "void"
    expect(409, organizer.post(f"{AT}/finalize/"))
    assert "Everything leaked" in ann.page(f"/{AT}/")
    assert "Everything leaked" in mailed(ann)[-1].body

    successor = World("round-2")
    assert (
        "has leaked"
        in organizer.check(successor, override_reason="Please")["problems"][0]["message"]
    )
    # Fresh prompts for the same rules are still the same copies.
    expect(400, replace(organizer, "round-2", successor.files()))
    expect(400, organizer.edit(successor, prizes=["10"]))
    expect(200, replace(organizer, "round-2", new_copies("round-2")))
    opened = organizer.check(successor)
    assert (opened["state"], opened["overview"], opened["prizes"][0]) == (
        "open",
        "Our own page",
        "4000.00",
    )
    assert ann.read("rounds/round-2/team/")["members"] == ["abe", "ann"]
    ann.submit(successor, successor.perfect())
    assert Person().read("ledger/")["totals"][0]["promised"] == "7000.00"


def test_a_clone_cannot_make_private_what_was_public_or_revealed(organizer, world):
    expect(201, organizer.post(f"{AT}/clone/", json={"slug": "clone"}))
    swapped = World(public=("a",), private=("b", "c", "d", "e"), fresh=range(6))
    assert (
        '"b" has been public'
        in expect(400, replace(organizer, "clone", swapped.files()))["message"]
    )
    opened_up = World(public=("a", "b", "c"), private=("d", "e"))
    assert "still running" in expect(400, replace(organizer, "clone", opened_up.files()))["message"]

    organizer.finish(world)
    expect(200, organizer.post(f"{AT}/reveal/"))
    expect(202, organizer.post("rounds/clone/open/"))
    check_and_open(Round.objects.get(slug="clone").pk)
    assert "has been revealed" in organizer.read("rounds/clone/")["problems"][0]["message"]


def test_nothing_is_revealed_while_a_clone_runs_on_the_same_copies(organizer, world):
    expect(201, organizer.post(f"{AT}/clone/", json={"slug": "clone"}))
    assert organizer.check(World("clone"))["state"] == "open"
    organizer.finish(world)
    assert expect(409, organizer.post(f"{AT}/reveal/"))["code"] == "still_private"
