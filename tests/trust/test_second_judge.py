from django.utils import timezone

from judging.models import Spend
from tests.support.api import expect
from tests.support.in_process import Person, entrant, judge_all, prepare_all

AT = "rounds/round-1"


def end_with_late_finals(organizer, world):
    """Gives a time that only the entry which is no final came before."""
    ann = entrant(world, "ann")
    ann.submit(world, world.answers(c="cue early"))
    before = timezone.now().isoformat()
    for _ in range(2):
        ann.submit(world, world.perfect())
    organizer.end(world)
    return before


def test_the_live_judge_is_not_its_own_second_opinion(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    organizer.edit(world, second_judge="default")
    organizer.finish(world)
    prepare_all()
    judge_all()
    assert Person().read(f"{AT}/report/")["second_opinion"] is None
    assert "Name another" in organizer.read(f"{AT}/second-opinion/")["waiting_reason"]


def test_a_second_judge_that_agrees_does_not_differ_after_a_cutoff(organizer, world, set_judge):
    set_judge("other", model="other")
    expect(200, organizer.edit(world, second_judge="other"))
    before = end_with_late_finals(organizer, world)
    prepare_all()
    judge_all()
    assert organizer.read(f"{AT}/second-opinion/")["done"]
    expect(200, organizer.put(f"{AT}/cutoff/", json={"before": before, "reason": "A leak"}))
    for _ in range(2):
        judge_all()
        prepare_all()
    judge_all()
    expect(200, organizer.post(f"{AT}/finalize/"))
    opinion = Person().read(f"{AT}/report/")["second_opinion"]
    assert (opinion["done"], opinion["differs"], bool(opinion["moves"][0]["after"])) == (
        True,
        False,
        True,
    )


def test_a_second_judge_over_budget_does_not_hold_real_work(organizer, world, set_judge):
    set_judge("other", model="other")
    before = end_with_late_finals(organizer, world)
    expect(200, organizer.edit(world, budget=Spend.objects.get().calls + 10))
    expect(200, organizer.put(f"{AT}/second-opinion/", json={"judge": "other"}))
    prepare_all()
    judge_all()
    reason = organizer.read(f"{AT}/second-opinion/")["waiting_reason"]
    # The stand-in needs 6 calls, which the budget has.
    expect(200, organizer.put(f"{AT}/cutoff/", json={"before": before, "reason": "A leak"}))
    judge_all()
    assert (organizer.ranking(world, "private"), bool(reason)) == (["ann"], True)


def test_a_second_judge_gets_no_text_too_long_for_it(organizer, world, provider, set_judge):
    set_judge("small", model="small", max_characters=10)
    entrant(world, "ann").submit(world, world.perfect())
    organizer.end(world)
    calls = len(provider.bought)
    expect(200, organizer.put(f"{AT}/second-opinion/", json={"judge": "small"}))
    prepare_all()
    judge_all()
    assert len(provider.bought) == calls
    assert "Too long for the judge" in organizer.read(f"{AT}/second-opinion/")["waiting_reason"]
