"""Stored verdicts, turns, waiting and leases."""

import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import groupby

import pytest
from django.db import connections
from django.utils import timezone

from judging.judges.base import Cause, JudgeFault
from judging.judges.caller import JudgeDown
from judging.models import Evaluation, JudgeVersion, Lease, Verdicts
from judging.services import claims, health, leases, worker
from judging.services.buyer import Buyer
from perilune.celery import MOST_UNREAD
from perilune.flows import tasks
from perilune.flows.scoring import publish_score
from perilune.flows.sweep import sweep
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.faults import FAULTS
from tests.support.in_process import entrant, judge_all, pass_grace
from tests.support.provider import error


def order_judged(provider):
    return [description for description, _ in groupby(pair[0] for pair in provider.bought)]


def test_the_judge_sees_one_description_and_its_own_side_of_one_example(world, provider):
    entrant(world, "ann").submit(world, world.answers(a=("when", "what")))
    judge_all()
    examples = list(world.examples("a"))
    wanted = [("when", row["prompt"]) for row in examples] + [
        ("what", row["answer"]) for row in examples
    ]
    assert sorted(provider.bought) == sorted(wanted)


def test_a_verdict_is_bought_once_for_all_teams_and_a_resubmission_pays_for_its_change(
    world, provider
):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    ann.submit(world, world.perfect())
    bob.submit(world, world.perfect())
    judge_all()
    assert len(provider.bought) == 24
    changed = world.answers(a=("a-0", "brand"), b=(" cue ", "brand"))
    sent = bob.submit(world, changed)
    judge_all()
    assert [description for description, _ in provider.bought[24:]] == ["a-0"] * 6
    assert bob.entry(sent)["public"] == world.expected(changed, "public")


def test_another_judge_version_buys_its_own_verdicts(organizer, provider, set_judge):
    set_judge("warm", parameters={"temperature": 1})
    for name in ("default", "warm"):
        world = World(settings={"slug": name, "judge": name})
        expect(201, organizer.upload(world.zip()))
        world.slug = name
        organizer.check(world)
        entrant(world, name).submit(world, world.answers(a="cue"))
    judge_all()
    temperatures = [call.body.get("temperature") for call in provider.calls if not call.control]
    assert sorted(temperatures, key=bool) == [None] * 6 + [1] * 6


def test_a_round_keeps_its_pinned_recipe_and_waits_rather_than_take_another_model(
    world, provider, set_judge
):
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.perfect())
    set_judge(model="another")
    judge_all()
    assert (ann.entry(sent)["state"], provider.bought) == ("waiting", [])
    set_judge(parameters={"temperature": 2})
    judge_all()
    assert ann.entry(sent)["state"] == "scored"
    assert not any("temperature" in call.body for call in provider.calls)


def test_an_undecided_verdict_earns_no_point_whatever_its_label(organizer, world, provider):
    provider.fault = lambda call: (
        FAULTS["refusal"][1](call) if " a-0 " in call.text or " a-5 " in call.text else None
    )
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.answers(a="cue", b="cue"))
    judge_all()
    assert ann.entry(sent)["public"]["points"] == 10
    assert organizer.read(f"rounds/{world.slug}/judging/")["judge"]["undecided"] == 2


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("quota by code", "out of credit"),
        ("401", "key"),
        ("500", "error of its own"),
        ("chatter", "neither"),
    ],
)
def test_an_entry_waits_out_a_fault_and_only_organizers_see_why(
    organizer, world, provider, fault, why
):
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.perfect())
    provider.fault = lambda call: FAULTS[fault][1](call) if len(provider.calls) > 9 else None
    judge_all()
    waiting = ann.entry(sent)
    assert (waiting["state"], waiting["public"]) == ("waiting", None)
    own_page = ann.page(f"/rounds/{world.slug}/submissions/")
    assert waiting["waiting_reason"] in own_page
    assert why not in waiting["waiting_reason"]
    status = organizer.read(f"rounds/{world.slug}/judging/")
    assert why in status["alerts"][0]["message"]
    assert why in organizer.page(f"/rounds/{world.slug}/manage/")
    assert (status["queue"]["entries"], bool(status["queue"]["oldest"])) == (1, True)

    provider.fault = None
    judge_all()
    assert ann.entry(sent)["public"] == world.expected(world.perfect(), "public")
    assert organizer.read(f"rounds/{world.slug}/judging/")["alerts"] == []


def test_a_paused_judge_is_left_alone_until_its_next_probe(world, provider):
    entrant(world, "ann").submit(world, world.perfect())
    provider.fault = FAULTS["401"][1]
    judge_all()
    provider.calls.clear()
    JudgeVersion.objects.update(probe_at=timezone.now() + timedelta(hours=1))
    tasks.judge(JudgeVersion.objects.get().pk)
    assert provider.calls == []
    judge_all()
    assert [call.control for call in provider.calls] == [True]


def test_wake_ups_do_not_pile_up_while_no_worker_runs(world, settings):
    entrant(world, "ann").submit(world, world.perfect())
    with closing(sqlite3.connect(settings.QUEUE_FILE, isolation_level=None)) as queue:
        queue.execute("UPDATE kombu_message SET visible = 0")
        for _ in range(MOST_UNREAD + 20):
            sweep()
        assert queue.execute("SELECT count(*) FROM kombu_message").fetchone() == (MOST_UNREAD,)


def test_teams_take_turns_and_are_told_their_place(world, provider, set_judge):
    set_judge(concurrency=1)
    ann, bob, cy = (entrant(world, name) for name in ("ann", "bob", "cy"))
    senders = {"ann1": ann, "ann2": ann, "ann3": ann, "bob1": bob, "bob2": bob, "cy1": cy}
    ids = {word: team.submit(world, world.answers(a=word)) for word, team in senders.items()}
    fair = ["ann1", "bob1", "cy1", "ann2", "bob2", "ann3"]
    assert [senders[word].entry(ids[word])["queue_place"] for word in fair] == [1, 2, 3, 4, 5, 6]
    judge_all()
    assert order_judged(provider) == fair


def test_place_and_wait_do_not_show_what_others_have_had_judged(world):
    ann, bob, cy = (entrant(world, name) for name in ("ann", "bob", "cy"))
    ann.submit(world, world.perfect())
    judge_all()
    JudgeVersion.objects.update(speed=2)

    def told(person, answers):
        first = expect(202, person.offer(world, answers))
        Evaluation.objects.filter(submission=first["id"]).delete()
        return [first[key] for key in ("state", "percent_done", "queue_place", "wait_seconds")]

    assert told(bob, world.perfect()) == told(cy, world.answers(a="new")) == ["queued", None, 1, 13]


def test_live_entries_go_before_finals_which_still_advance(organizer, world, provider, set_judge):
    set_judge(concurrency=1)
    closed = organizer.publish(World("closed"))
    for number in range(3):
        entrant(closed, f"final{number}").submit(closed, closed.answers(c=f"final{number}"))
    expect(200, organizer.post("rounds/closed/close/"))
    pass_grace(closed)
    sweep()
    for number in range(9):
        entrant(world, f"live{number}").submit(world, world.answers(a=f"live{number}"))
    judge_all()
    assert "".join(word[0] for word in order_judged(provider)) == "llllfllllflf"


def test_a_live_entry_does_not_wait_for_the_whole_of_a_final(organizer, world, provider, set_judge):
    set_judge(concurrency=1)
    closed = organizer.publish(World("closed", size=12))
    entrant(closed, "finalist").submit(closed, closed.answers(c="final", d="final", e="final"))
    expect(200, organizer.post("rounds/closed/close/"))
    pass_grace(closed)
    sweep()
    ann, provider.delay = entrant(world, "ann"), 0.02

    def enter_meanwhile(call):
        provider.fault = None
        with ThreadPoolExecutor(1) as thread:
            thread.submit(ann.submit, world, world.answers(a="live")).result()
            thread.submit(connections.close_all)

    provider.fault = enter_meanwhile
    judge_all()
    assert order_judged(provider) == ["final", "live", "final"]


def test_a_call_that_the_rate_limit_never_takes_holds_up_no_other_entry(world, provider, set_judge):
    set_judge(concurrency=1)
    later = {"Retry-After": "20"}
    provider.fault = lambda call: error(429, headers=later) if call.description == "huge" else None
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    stuck, behind = (
        ann.submit(world, world.answers(a="huge")),
        bob.submit(world, world.answers(a="cue")),
    )
    for _ in range(3):
        judge_all()
    assert (ann.entry(stuck)["state"], bob.entry(behind)["state"]) == ("waiting", "scored")


def test_a_paused_judge_resumes_even_with_nothing_to_judge(world):
    health.pause(JudgeVersion.objects.get().pk, Cause.SERVER_ERROR)
    judge_all()
    assert JudgeVersion.objects.get().paused is None


def test_a_silent_workers_work_is_taken_over_and_it_can_write_nothing_more(world, provider):
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.answers(a="cue"))
    judge_id = JudgeVersion.objects.get().pk
    silent = leases.take(judge_id)
    job = claims.claim_job(silent, judge_id, bulk=False)
    [(_, vector)] = claims.advance(silent, job, publish_score)
    vector.yes, vector.missing = 0b11, 0b111000
    claims.save_verdicts(silent, [vector])
    sweep()
    judge_all()
    assert (ann.entry(sent)["state"], provider.bought) == ("judging", [])

    Lease.objects.update(expires=timezone.now() - timedelta(seconds=1))
    sweep()
    sweep()
    judge_all()
    assert len(provider.bought) == 3
    vector.yes, vector.missing = 0b111111, 0
    claims.save_verdicts(silent, [vector])
    with pytest.raises(leases.LeaseLost):
        claims.advance(silent, job, publish_score)
    assert Verdicts.objects.get().yes == 0b11
    assert ann.entry(sent)["public"] == world.expected(world.answers(a="cue"), "public")


@pytest.mark.parametrize("ticks", range(3))
def test_a_judge_that_fails_just_as_a_verdict_comes_in_still_ends_the_shift(
    world, monkeypatch, ticks
):
    async def wake_then_fail(buyer):
        await asyncio.sleep(0.3)
        buyer.attention.set()
        for _ in range(ticks):
            await asyncio.sleep(0)
        raise JudgeDown(JudgeFault(Cause.BAD_KEY))

    ann = entrant(world, "ann")
    sent = ann.submit(world, world.perfect())
    monkeypatch.setattr(Buyer, "keep_asking", wake_then_fail)
    monkeypatch.setattr(worker, "stopping", rescue := threading.Event())
    (timer := threading.Timer(20, rescue.set)).start()
    judge_all()
    timer.cancel()
    assert (rescue.is_set(), ann.entry(sent)["state"]) == (False, "waiting")
