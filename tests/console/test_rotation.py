"""New examples, corrected labels and a new judge, tried out of sight and applied at one instant."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from competition.models import Round
from judging.models import Evaluation
from kinds import bits
from perilune.flows import versions
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all, mailed, pass_grace, prepare_all
from tests.support.provider import completion

AT = "rounds/round-1"


@pytest.fixture
def rivals(world):
    """Ann leads, until the examples whose numbers she describes are labelled otherwise."""
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    ann.answers, bob.answers = (
        world.answers(a="a-0 a-1", c="c-0 c-1"),
        world.answers(a="a-1", c="c-1"),
    )
    ann.sent, bob.sent = ann.submit(world, ann.answers), bob.submit(world, bob.answers)
    judge_all()
    return ann, bob


FLIPPED = World(flipped=(("a", 0), ("c", 0)))


def test_corrected_labels_cost_no_call_and_show_only_once_applied(
    organizer, world, rivals, provider
):
    ann, bob = rivals
    calls, before = len(provider.bought), bob.board(world)
    version = organizer.rescore(world, FLIPPED)
    assert (version["state"], version["estimate"]["calls"]) == ("ready", 0)
    assert version["changes"]["labels_changed"] == 2
    assert bob.board(world) == before
    assert ann.entry(ann.sent)["public"] == world.expected(ann.answers, "public")
    assert bob.get(f"{AT}/test-sets/2/moves/").status_code == 404
    moves = organizer.read(f"{AT}/test-sets/2/moves/")["results"]
    assert [(m["team"], m["before"]["rank"], m["after"]["rank"]) for m in moves] == [
        ("bob", 2, 1),
        ("ann", 1, 2),
    ]

    assert expect(200, organizer.apply(world, 2))["state"] == "applied"
    expect(200, organizer.apply(world, 2))
    board = bob.board(world)
    assert (bob.ranking(world), board["version"]) == (["bob", "ann"], 2)
    assert board["baselines"][0]["points"] == FLIPPED.expected(world.answers(), "public")["points"]
    assert ann.entry(ann.sent)["public"] == FLIPPED.expected(ann.answers, "public")
    assert len(provider.bought) == calls
    assert "Labels are corrected" in mailed(ann)[-1].body
    commitments = [one["commitment"] for one in ann.read(f"{AT}/")["versions"]]
    assert commitments[0] == version["commitment"] != commitments[1]


def test_an_apply_that_fails_at_its_last_step_leaves_the_old_board(
    organizer, world, rivals, monkeypatch
):
    organizer.rescore(world, FLIPPED)
    before = organizer.board(world), organizer.read(f"{AT}/")
    monkeypatch.setattr(versions, "settle_awards", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        versions.apply_version(organizer.user, Round.objects.get(), 2)
    assert (organizer.board(world), organizer.read(f"{AT}/")) == before


def test_only_new_texts_are_judged_even_if_the_rows_are_shuffled(
    organizer, world, rivals, provider
):
    class Shuffled(World):
        def examples(self, copy):
            return reversed(list(super().examples(copy)))

    ann, _ = rivals
    new, calls = Shuffled(fresh=(0, 4)), len(provider.bought)
    version = organizer.rescore(world, new)
    bought = provider.bought[calls:]
    assert len(bought) == version["estimate"]["calls"] == 2 * 2
    assert all("fresh" in text for _, text in bought)
    expect(200, organizer.apply(world, 2))
    assert ann.entry(ann.sent)["public"] == new.expected(ann.answers, "public")


def test_entries_that_arrive_at_any_point_are_scored_on_the_new_version(organizer, world, provider):
    ann, new, sent = entrant(world, "ann"), world.rotated(fresh=(0,), flipped=(("a", 1),)), {}

    def enter():
        answers = world.answers(a=f"a-{len(sent)} cue")
        sent[ann.submit(world, answers)] = answers

    enter()
    expect(201, organizer.rotate(new))
    enter()
    assert expect(409, organizer.apply(world, 2))["code"] == "not_ready"
    prepare_all()
    enter()
    judge_all()
    enter()
    judge_all()
    assert len(provider.bought) == len(set(provider.bought)) == 4 * (world.size + 1)
    enter()
    expect(200, organizer.apply(world, 2))
    judge_all()
    for submission_id, answers in sent.items():
        assert ann.entry(submission_id)["public"] == new.expected(answers, "public")
    assert not Evaluation.objects.filter(scored=None).exists()
    assert len([mail for mail in mailed(ann) if "scored" in mail.subject]) == 5


def test_a_new_judge_buys_everything_and_a_restore_nothing(
    organizer, world, rivals, provider, set_judge
):
    ann, _ = rivals
    set_judge("strict", model="naysayer")
    provider.fault = lambda call: None if call.control else completion("no")
    assert organizer.rescore(world, judge="strict")["changes"]["new_judge"] == "naysayer"
    expect(200, organizer.apply(world, 2))
    assert ann.entry(ann.sent)["public"] == world.expected(world.answers(), "public")
    assert ann.read(f"{AT}/")["judge"]["model"] == "naysayer"

    provider.fault, calls = None, len(provider.calls)
    assert expect(201, organizer.post(f"{AT}/test-sets/1/restore/"))["version"] == 3
    prepare_all()
    expect(200, organizer.apply(world, 3))
    assert ann.entry(ann.sent)["public"] == world.expected(ann.answers, "public")
    assert all(call.control for call in provider.calls[calls:])


def test_a_discarded_version_stops_and_changes_nothing(organizer, world, rivals, provider):
    ann, _ = rivals
    before, calls = ann.board(world), len(provider.bought)
    expect(201, organizer.rotate(world.rotated()))
    prepare_all()
    assert expect(200, organizer.post(f"{AT}/test-sets/2/discard/"))["state"] == "discarded"
    judge_all()
    expect(409, organizer.apply(world, 2))
    assert (ann.board(world), len(provider.bought)) == (before, calls)


def test_the_thrifty_scope_rescores_picks_best_and_latest(organizer, world):
    ann = entrant(world, "ann")
    texts = ("a-0", "cue", "a-1", "a-5", "a-4")
    picked, best, second, worst, latest = (
        ann.submit(world, world.answers(a=text)) for text in texts
    )
    expect(200, ann.put(f"{AT}/finals/", json={"submissions": [picked]}))
    judge_all()
    cost = organizer.read(f"{AT}/test-sets/estimate/")
    assert (cost["all"]["calls"], cost["contenders"]["calls"]) == (5 * 24, 4 * 24)  # At most.
    assert organizer.rescore(world, world.rotated(), scope="contenders")["total"] == 3
    expect(200, organizer.apply(world, 2))
    rescored = {one: ann.entry(one)["rescored"] for one in (picked, best, second, worst, latest)}
    assert rescored == {picked: True, best: True, second: False, worst: False, latest: True}
    assert ann.entry(second)["public"] is None

    for gone in (best, picked):
        expect(200, organizer.post(f"submissions/{gone}/disqualify/", json={"reason": "Copied"}))
    judge_all()
    assert ann.board(world)["own"]["points"] == ann.entry(second)["public"]["points"]


def test_after_the_close_a_reason_is_published_with_both_rankings(organizer, world, rivals):
    ann, _ = rivals
    organizer.end(world)
    expect(201, organizer.rotate(FLIPPED))
    assert expect(409, organizer.post(f"{AT}/finalize/"))["code"] == "judging_pending"
    prepare_all()
    expect(400, organizer.apply(world, 2))
    expect(200, organizer.apply(world, 2, reason="One label was wrong"))
    visitor, moves = Person(), f"{AT}/test-sets/2/moves/"
    assert visitor.read(f"{AT}/")["versions"][0]["reason"] == "One label was wrong"
    assert visitor.read(moves)["count"] == 2
    expect(403, visitor.get(f"{moves}?board=private"))
    expect(200, organizer.post(f"{AT}/finalize/"))
    [first, _] = visitor.read(f"{moves}?board=private")["results"]
    assert (first["team"], first["before"]["rank"], first["after"]["rank"]) == ("bob", 2, 1)
    assert ann.entry(ann.sent)["private"] == FLIPPED.expected(ann.answers, "private")


def test_finals_that_are_still_being_judged_move_to_the_new_version(organizer, world, rivals):
    ann, _ = rivals
    organizer.rescore(world, FLIPPED)
    expect(200, organizer.post(f"{AT}/close/"))
    pass_grace(world)
    sweep()
    expect(200, organizer.apply(world, 2, reason="Labels"))
    organizer.finish(world)
    assert ann.entry(ann.sent)["private"] == FLIPPED.expected(ann.answers, "private")


def test_a_rescoring_that_the_budget_cannot_pay_is_rejected_before_it_starts(
    organizer, world, rivals, provider
):
    calls = len(provider.bought)
    expect(200, organizer.put(f"{AT}/budget/", json={"calls": calls + 1}))
    version = organizer.rescore(world, world.rotated())
    assert (version["state"], version["problems"][0]["field"]) == ("rejected", "budget")
    assert len(provider.bought) == calls


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"private": ("c", "d", "e", "f")}, 'no copy "f"'),
        ({"private": ("c", "e")}, '"d" is missing'),
        (
            {"public": ("a",), "private": ("b", "c", "d", "e"), "fresh": range(6)},
            '"b" has been public',
        ),
    ],
)
def test_a_version_keeps_the_copies_and_makes_no_public_one_private(
    organizer, world, changes, cause
):
    assert cause in expect(400, organizer.rotate(world.rotated(**changes)))["message"]
    assert organizer.read(f"{AT}/test-sets/")["count"] == 1


def test_a_round_with_no_public_copy_can_gain_one(organizer):
    world = organizer.publish(World(public=(), private=("a", "c")))
    ann, new = entrant(world, "ann"), world.rotated(public=("a",), private=("c",))
    early = ann.submit(world, world.perfect())
    organizer.rescore(world, new)
    late = ann.submit(world, world.answers(a="a-1"))
    judge_all()
    expect(200, organizer.apply(world, 2))
    assert [ann.entry(one)["public"]["points"] for one in (early, late)] == [6, 5]


def test_labels_ticked_on_two_pages_add_up(organizer, world, rivals):
    for copy in "ac":
        form = {"action": "relabel", "copy": copy, "to_no": [1]}
        assert organizer.browser.post(f"/{AT}/manage/examples/", form).status_code == 302
    prepare_all()
    expect(200, organizer.apply(world, 3))
    organizer.finish(world)
    ann, _ = rivals
    assert ann.entry(ann.sent)["private"] == FLIPPED.expected(ann.answers, "private")
    assert ann.ranking(world) == ["bob", "ann"]


@given(st.lists(st.booleans(), min_size=1, max_size=70), st.data(), st.booleans())
def test_rearranged_bits_follow_their_sources(flags, data, otherwise):
    sources = data.draw(st.lists(st.integers(-1, len(flags) - 1), min_size=1))
    expected = [flags[source] if source >= 0 else otherwise for source in sources]
    assert bits.rearranged(bits.pack(flags), sources, otherwise) == bits.pack(expected)
