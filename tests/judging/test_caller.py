"""The retry policy, against a provider that misbehaves."""

import asyncio
import random
from collections import Counter
from itertools import pairwise

import pytest

from judging.judges.base import Cause, Pair, Remedy, Usage
from judging.judges.caller import Caller, JudgeDown, Patience
from judging.judges.specs import JudgeSettings, build_judge
from tests.support.faults import FAULTS
from tests.support.provider import error

QUICK = Patience(first_delay=0.001, longest_delay=0.01, longest_rate_limit=0.3)
PAIRS = [Pair("cue", f"{number} {'cue' if number % 2 else 'plain'}") for number in range(400)]
TRUTH = [bool(number % 2) for number in range(400)]
OF_THE_ACCOUNT = ["quota by code", "402", "401", "404", "redirect"]
PASSING = [
    name
    for name, (cause, _) in FAULTS.items()
    if cause is not Cause.TIMED_OUT and cause.remedy is not Remedy.PAUSE
]


def verdicts(provider, pairs, patience=QUICK, **options):
    async def ask_all():
        settings = JudgeSettings(model="m", url=provider.url, **options)
        judge = build_judge(settings.recipe, settings)
        caller = Caller(judge, patience=patience)
        try:
            return await asyncio.gather(*(caller.answer(pair, Usage()) for pair in pairs))
        finally:
            await judge.close()

    return asyncio.run(ask_all())


@pytest.mark.parametrize("name", PASSING)
def test_a_fault_that_passes_changes_no_verdict(provider, name):
    tries = Counter()

    def twice(call):
        tries[call.text] += 1
        return FAULTS[name][1](call) if tries[call.text] <= 2 and not call.control else None

    provider.fault = twice
    assert verdicts(provider, PAIRS[:2], Patience(first_delay=0.001)) == TRUTH[:2]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_on_every_call_is_the_judges_and_decides_nothing(provider, name):
    cause, provider.fault = FAULTS[name]
    with pytest.raises(JudgeDown) as raised:
        verdicts(provider, PAIRS[:1], timeout=0.3 if cause is Cause.TIMED_OUT else 30)
    assert raised.value.cause is cause


@pytest.mark.parametrize(
    ("name", "tries"),
    [("refusal", 3), ("chatter", 3), ("azure filter", 3), ("500", 10), ("403", 10)],
)
def test_a_fault_that_sticks_to_one_pair_leaves_only_that_pair_undecided(provider, name, tries):
    provider.fault = lambda call: FAULTS[name][1](call) if call.text == PAIRS[1].text else None
    assert verdicts(provider, PAIRS[:4]) == [False, None, False, True]
    assert sum(call.text == PAIRS[1].text for call in provider.calls) == tries
    assert provider.calls[-1].control


@pytest.mark.parametrize("name", ["429", *OF_THE_ACCOUNT])
def test_a_limit_of_the_account_is_never_held_against_a_pair(provider, name):
    provider.fault = lambda call: None if call.control else FAULTS[name][1](call)
    with pytest.raises(JudgeDown):
        verdicts(provider, PAIRS[:1])


def test_a_spell_of_garbage_that_ends_during_the_control_costs_no_point(provider):
    provider.fault = lambda call: FAULTS["chatter"][1](call) if len(provider.calls) <= 4 else None
    assert verdicts(provider, PAIRS[1:2]) == [True]


def test_a_provider_that_garbles_replies_by_chance_costs_no_point(provider):
    draw = random.Random(1)
    garbles = [fault for cause, fault in FAULTS.values() if cause.remedy is Remedy.ASK_AGAIN]
    provider.fault = lambda call: (
        draw.choice(garbles)(call) if draw.random() < 0.3 and not call.control else None
    )
    assert verdicts(provider, PAIRS) == TRUTH


def test_calls_in_flight_reach_the_limit_and_never_pass_it(provider):
    async def until_full(call):
        while provider.most_in_flight < 24:
            await asyncio.sleep(0.01)

    provider.fault = until_full
    verdicts(provider, PAIRS[:100], concurrency=24)
    assert provider.most_in_flight == 24


def test_concurrency_comes_down_to_what_the_provider_takes(provider):
    provider.delay = 0.02
    provider.fault = lambda call: error(429) if provider.in_flight > 8 else None
    assert verdicts(provider, PAIRS, Patience(), concurrency=32) == TRUTH
    assert sum(not call.answered for call in provider.calls[200:]) < 20


def test_a_server_that_queues_past_the_timeout_gets_fewer_calls_at_once(provider):
    async def overloaded(call):
        if provider.in_flight > 4 and not call.control:
            await asyncio.sleep(10)

    provider.delay, provider.fault = 0.01, overloaded
    assert verdicts(provider, PAIRS[:60], concurrency=8, timeout=1) == TRUTH[:60]


def test_retry_after_is_honoured(provider):
    provider.fault = lambda call: (
        error(429, headers={"Retry-After": "1"}) if len(provider.calls) == 1 else None
    )
    verdicts(provider, PAIRS[:2], concurrency=1)
    [(refused, following), _] = pairwise(provider.calls)
    assert following.at - refused.at >= 1


def test_a_long_retry_after_pauses_the_judge_for_that_long(provider):
    provider.fault = lambda call: error(429, headers={"Retry-After": "120"})
    with pytest.raises(JudgeDown) as raised:
        verdicts(provider, PAIRS[:1])
    assert (raised.value.retry_after, len(provider.calls)) == (120, 1)
