"""Self-reported results: the board says so, and only verified ones win."""

import pytest

from tests.support.api import expect
from tests.support.cases import CASES, people
from tests.support.in_process import Person, entrant, mailed

STUDY = CASES["study"]


def verify(organizer, entry, verb="verify"):
    return organizer.post(f"submissions/{entry}/{verb}/", json={"reason": "I read the records"})


def winners(case):
    awards = Person().read(f"rounds/{case.slug}/awards/")["results"]
    return {one["place"]: one["team"] for one in awards if one["state"] == "provisional"}


def test_the_board_says_self_reported_until_an_organizer_verifies(organizer):
    case = organizer.publish(STUDY)
    ann = entrant(case, "ann")
    entry, board = ann.submit(case, case.good), f"/rounds/{case.slug}/leaderboard/"
    assert Person().board(case)["results"][0]["verified"] is False
    assert ">Self-reported<" in Person().page(board)
    assert Person().read(f"benchmarks/{case.slug}/")["best"] is None

    assert verify(ann, entry).status_code == 403
    assert expect(200, verify(organizer, entry))["verified"] is True
    assert Person().board(case)["results"][0]["verified"] is True
    assert ">Self-reported<" not in Person().page(board)
    assert Person().get(f"rounds/{case.slug}/leaderboard.csv").text.strip().endswith("True")
    assert Person().read(f"benchmarks/{case.slug}/")["best"]["team"] == "ann"
    assert mailed(ann)[-1].subject.endswith("Entry #1 is verified")
    assert "Verified entry #1" in organizer.actions(case)


def test_only_verified_finals_win_and_awards_follow_a_late_verification(organizer):
    case = organizer.publish(STUDY)
    ann, bob, cyd = (entrant(case, name) for name in ("ann", "bob", "cyd"))
    best, fallback = ann.submit(case, people(50)), ann.submit(case, people(30))
    for entry in (fallback, bob.submit(case, people(40))):
        verify(organizer, entry)
    cyd.submit(case, people(45))
    organizer.end(case)
    assert "2 finals are not verified" in organizer.page(f"/rounds/{case.slug}/manage/")
    expect(200, organizer.post(f"rounds/{case.slug}/finalize/"))
    assert Person().ranking(case, "private") == ["ann", "cyd", "bob"]
    assert winners(case) == {1: "bob", 2: "ann"}
    verify(organizer, best)
    assert winners(case) == {1: "ann", 2: "bob"}
    for entry in (best, fallback):
        verify(organizer, entry, "unverify")
    assert winners(case) == {1: "bob"}


def test_a_difference_that_could_be_luck_wins_nothing(organizer):
    case = organizer.publish(STUDY)
    verify(organizer, entrant(case, "ann").submit(case, people(16)))
    organizer.finish(case)
    [row] = Person().board(case, "private")["results"]
    assert row["interval"][0] < 0 < 0.05 < row["value"]
    assert winners(case) == {}
    assert Person().read(f"rounds/{case.slug}/report/")["verdict"] == "held"


@pytest.mark.parametrize(("persuaded", "ringed"), [(16, False), (30, True)])
def test_a_prize_place_is_ringed_only_for_a_result_that_can_win(organizer, persuaded, ringed):
    case = organizer.publish(STUDY)
    verify(organizer, entrant(case, "ann").submit(case, people(persuaded)))
    organizer.end(case)
    page = organizer.page(f"/rounds/{case.slug}/leaderboard/?board=private")
    assert ("rank ringed" in page) == ringed


def test_an_entry_that_perilune_scores_itself_cannot_be_verified(organizer, world):
    ann = entrant(world, "ann")
    entry = ann.submit(world, world.answers())
    assert ann.entry(entry)["verified"] is None
    assert verify(organizer, entry).json()["code"] == "not_self_reported"
