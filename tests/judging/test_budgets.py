from datetime import timedelta

import time_machine
from django.core import mail
from django.utils import timezone

from judging.models import Spend
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.faults import FAULTS
from tests.support.in_process import deliver_all, entrant, judge_all
from tests.support.provider import completion

AT = "rounds/round-1"


def alerts(organizer):
    return [alert["code"] for alert in organizer.read(f"{AT}/judging/")["alerts"]]


def test_a_draft_has_an_estimate_and_a_finite_budget(organizer, set_judge):
    set_judge(input_price=2, output_price=10)
    copies = [f"c{number}" for number in range(20)]
    world = World(public=tuple(copies[:6]), private=tuple(copies[6:]), size=300)
    expect(201, organizer.upload(world.zip()))
    status = organizer.read(f"{AT}/judging/")
    entry, finals, *_ = status["estimate"]
    assert (entry["calls"], finals["calls"] * 400, status["budget"]["calls"]) == (
        3600,
        6_720_000,
        10**6,
    )
    assert 3600 * 100 < entry["tokens"] < 3600 * 250
    assert 0.7 < float(entry["cost"]) < 2
    assert "3,600" in organizer.page(f"/{AT}/manage/")


def test_calls_tokens_and_cost_are_counted_for_each_round(organizer, world, set_judge):
    set_judge(input_price=2, output_price=10)
    other = organizer.publish(World("other"))
    entrant(world, "ann").submit(world, world.perfect())
    entrant(other, "bob").submit(other, other.answers(a="cue"))
    judge_all()
    spend = {"calls": 24, "input_tokens": 2400, "output_tokens": 48, "cost": "0.005280"}
    assert organizer.read(f"{AT}/judging/")["spend"] == spend
    assert organizer.read("rounds/other/judging/")["spend"]["calls"] == 6


def test_entries_wait_at_the_reserve_after_a_warning_and_go_on_once_it_is_raised(
    organizer, provider
):
    # One team's two finals can take 72 calls, which leaves 78 for live entries of 24 each.
    world = organizer.publish(World(settings={"budget": 150}))
    ann = entrant(world, "ann")
    seen = []
    for number in range(4):
        sent = ann.submit(
            world, world.answers(**dict.fromkeys(world.public, (f"t{number}", f"b{number}")))
        )
        judge_all()
        seen.append((ann.entry(sent)["state"], alerts(organizer)))
    assert seen == [
        ("scored", []),
        ("scored", []),
        ("scored", ["budget_low"]),
        ("waiting", ["budget_spent"]),
    ]
    assert len(provider.bought) == 72
    assert "budget" in ann.entry(sent)["waiting_reason"]

    expect(200, organizer.put(f"{AT}/budget/", json={"calls": 1000}))
    judge_all()
    assert (ann.entry(sent)["state"], alerts(organizer)) == ("scored", [])


def test_entries_that_share_descriptions_are_not_held_for_calls_that_none_will_make(organizer):
    world = organizer.publish(World(settings={"budget": 90}))
    for name in ("ann", "bob", "cy"):
        entrant(world, name).submit(world, world.perfect())
    judge_all()
    assert (len(organizer.ranking(world)), Spend.objects.get().held_until) == (3, None)


def test_organizers_are_told_of_a_long_wait_and_of_many_undecided_verdicts(
    organizer, world, provider
):
    entrant(world, "ann").submit(world, world.perfect())
    with time_machine.travel(timezone.now() + timedelta(minutes=61)):
        assert alerts(organizer) == ["long_wait"]
    provider.fault = lambda call: None if call.control else FAULTS["refusal"][1](call)
    judge_all()
    assert alerts(organizer) == ["undecided"]


def test_the_finals_may_spend_the_reserve(organizer, provider):
    world = organizer.publish(World(settings={"budget": 60}))
    entrant(world, "ann").submit(world, world.perfect())
    judge_all()
    organizer.finish(world)
    assert len(provider.bought) == Spend.objects.get().calls == 60


def test_one_rounds_empty_budget_holds_up_no_other(organizer):
    broke, funded = (
        organizer.publish(World(settings={"budget": 0})),
        organizer.publish(World("funded")),
    )
    ann, bob = entrant(broke, "ann"), entrant(funded, "bob")
    first, second = ann.submit(broke, broke.perfect()), bob.submit(funded, funded.perfect())
    judge_all()
    assert (ann.entry(first)["state"], bob.entry(second)["state"]) == ("waiting", "scored")
    assert alerts(organizer) == ["budget_spent", "finals_exceed_budget"]


def test_retries_cannot_run_far_past_the_budget(organizer, provider, set_judge):
    set_judge(concurrency=1)
    world = organizer.publish(World(size=60, settings={"budget": 120}))
    provider.delay = 0.1
    provider.fault = lambda call: None if call.control else FAULTS["refusal"][1](call)
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.answers(a="refused"))
    judge_all()
    judge_all()
    assert ann.entry(sent)["state"] == "waiting"
    assert Spend.objects.get().calls < 180


def test_probing_a_judge_that_only_chatters_stops_at_the_budget(organizer, provider):
    world = organizer.publish(World(settings={"budget": 40}))
    provider.fault = FAULTS["chatter"][1]
    entrant(world, "ann").submit(world, world.answers(a="cue"))
    for _ in range(5):
        judge_all()
    assert alerts(organizer)[:2] == ["judge_paused", "budget_spent"]
    assert len(provider.calls) - 1 == Spend.objects.get().calls < 24


def test_organizers_are_told_when_the_provider_changes_the_model(organizer, world, provider):
    ann = entrant(world, "ann")
    ann.submit(world, world.answers(a="cue"))
    judge_all()
    assert alerts(organizer) == []
    provider.fault = lambda call: completion(call.word, fingerprint="fp-2")
    ann.submit(world, world.answers(b="cue"))
    judge_all()
    assert "fp-2" in organizer.read(f"{AT}/judging/")["alerts"][0]["message"]


def test_an_alert_is_mailed_to_the_rounds_organizers_once(organizer, world, provider):
    entrant(world, "ann").submit(world, world.perfect())
    provider.fault = FAULTS["quota by type"][1]
    for _ in range(2):
        judge_all()
        sweep()
        deliver_all()
    [message] = mail.outbox
    assert message.to == ["olga@example.org"]
    assert "out of credit" in message.body
