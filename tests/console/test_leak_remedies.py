import pytest
from django.utils import timezone

from competition.models import Round, Team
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
        "round that is void"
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


def test_a_leaked_copy_cannot_be_restored_once_the_round_is_final(organizer, world):
    thief, honest = entrant(world, "thief"), entrant(world, "honest")
    honest.submit(world, world.answers(d="d-0"))
    thief.submit(world, world.answers(c="cue"))
    judge_all()
    expect(200, leak(organizer, "c", drop=True))
    prepare_all()
    expect(200, organizer.apply(world, 2))
    organizer.finish(world)
    assert "has leaked" in expect(400, organizer.post(f"{AT}/test-sets/1/restore/"))["message"]


def test_labels_can_be_corrected_after_a_later_round_made_a_copy_public(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    organizer.finish(world)
    expect(201, organizer.post(f"{AT}/clone/", json={"slug": "next"}))
    expect(200, replace(organizer, "next", World(public=("a", "c"), private=("d", "e")).files()))
    assert organizer.check(World("next"))["state"] == "open"
    labels = [{"copy": "d", "example": 1, "shows_behavior": False}]
    expect(201, organizer.post(f"{AT}/test-sets/", json={"labels": labels}))


@pytest.mark.parametrize("first", ["b", "c"])
def test_two_leaks_in_a_row_drop_both_copies(organizer, world, first):
    expect(200, leak(organizer, first, drop=True))
    version = expect(200, leak(organizer, "e", drop=True))["version"]
    prepare_all()
    expect(200, organizer.apply(world, version))
    assert {first, "e"}.isdisjoint(one["copy"] for one in organizer.read(f"{AT}/")["copies"])


def test_reinstating_does_not_let_an_insider_rank(organizer, world):
    ivy = Person("ivy", organizer=True)
    expect(201, ivy.join(world, "ivy"))
    expect(200, organizer.post(f"{AT}/void/", json={"slug": "round-2"} | {"reason": "Why"}))
    files, successor = new_copies("ivys"), World("round-2")
    expect(201, ivy.upload(zipped(files)))
    assert "has had access" in replace(organizer, "round-2", files).text
    organizer.rule(successor, "ivy")
    expect(200, replace(organizer, "round-2", files))
    assert organizer.check(successor)["state"] == "open"
    team = Team.objects.get(round__slug="round-2")
    refused = organizer.post(f"rounds/round-2/teams/{team.pk}/reinstate/", json={"reason": "Why"})
    assert expect(409, refused)["code"] == "insider"


def test_a_former_organizer_cannot_spoil_a_running_round_through_a_clone(organizer, world):
    eve = Person("eve", organizer=True)
    roles = organizer.post(f"{AT}/roles/", json={"username": "eve", "role": "organizer"})
    expect(201, eve.post(f"{AT}/clone/", json={"slug": "mine"}))
    organizer.delete(f"{AT}/roles/{expect(200, roles)['results'][-1]['id']}/")
    assert eve.check(World("mine"))["state"] == "open"
    organizer.end(world)
    expect(403, eve.post("rounds/mine/leaks/", json={"copies": ["c"]} | {"reason": "Why"}))
    expect(200, eve.post("rounds/mine/void/", json={"slug": "mine-2"} | {"reason": "Why"}))
    expect(200, organizer.post(f"{AT}/finalize/"))


def test_a_mistyped_cutoff_after_the_close_can_be_undone(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    organizer.end(world)
    expect(
        200,
        organizer.put(f"{AT}/cutoff/", json={"before": "2021-01-01T00:00:00Z"} | {"reason": "Why"}),
    )
    assert organizer.ranking(world, "private") == []
    expect(200, organizer.put(f"{AT}/cutoff/", json={"before": None} | {"reason": "Why"}))
    assert organizer.ranking(world, "private") == ["ann"]
