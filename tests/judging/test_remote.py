"""One call to a remote judge: what is sent, and how each kind of reply is read."""

import asyncio
import json
import subprocess
import sys
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.judges.base import Cause, JudgeFault, Pair, Usage
from judging.judges.chat import request_fields
from judging.judges.remote import render
from judging.judges.replies import read_reply, read_verdict, read_word
from judging.judges.specs import REMOTE_PROMPT, JudgeSettings, build_judge
from tests.support.faults import FAULTS


def ask(provider, usage=None, **options):
    async def once():
        settings = JudgeSettings(model="m", url=provider.url, **options)
        judge = build_judge(settings.recipe, settings)
        try:
            return await judge.ask(Pair("cue", "a cue"), usage or Usage())
        finally:
            await judge.close()

    return asyncio.run(once())


def test_the_request_is_the_smallest_one_plus_the_operators_parameters(provider):
    usage = Usage()
    assert ask(provider, usage) is True
    ask(provider, key="k", parameters={"temperature": 0})
    plain, tuned = provider.calls
    assert plain.body.keys() == {"model", "messages"}
    assert (tuned.body["temperature"], tuned.request.headers["Authorization"]) == (0, "Bearer k")
    assert usage == Usage(1, 100, 2, served_by={"test-model · fp-1"})


def test_only_openai_itself_is_told_not_to_store():
    recipe = JudgeSettings(model="m", url="x").recipe
    assert request_fields(recipe, "https://api.openai.com/v1") == {"model": "m", "store": False}
    assert request_fields(recipe, "https://notapi.openai.com.example/v1") == {"model": "m"}


def test_openai_variables_in_the_environment_change_nothing(provider):
    script = f"""
import asyncio
from judging.judges.base import *
from judging.judges.specs import *
async def main():
    settings = JudgeSettings(model="m", url="{provider.url}")
    judge = build_judge(settings.recipe, settings)
    await judge.ask(Pair("a", "HIDDEN"), Usage())
    await judge.close()
asyncio.run(main())
"""
    stray = {
        "OPENAI_API_KEY": "stray",
        "OPENAI_ORG_ID": "stray",
        "OPENAI_CUSTOM_HEADERS": "Authorization: Bearer stray",
        "OPENAI_LOG": "debug",
    }
    done = subprocess.run(
        [sys.executable, "-c", script], env=stray, capture_output=True, check=True
    )
    assert "stray" not in str(provider.calls[0].request.headers)
    assert done.stderr == b""


@pytest.mark.parametrize("name", FAULTS)
def test_no_fault_is_a_verdict_and_the_sdk_tries_none_again(provider, name):
    cause, provider.fault = FAULTS[name]
    with pytest.raises(JudgeFault) as raised:
        ask(provider, timeout=1 if cause is Cause.TIMED_OUT else 30)
    assert raised.value.cause is cause
    assert len(provider.calls) == 1
    assert "a cue" not in str(raised.value)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": formatdate(time.time() + 10**6, usegmt=True)}, 3600),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after_in_its_spellings(headers, seconds):
    with pytest.raises(JudgeFault) as raised:
        read_reply(429, headers, b"", Usage())
    assert raised.value.retry_after == seconds


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [
        (["yes", " YES\n", "Yes.", '"yes"', "**Yes**.", "*yes.*", "`yes`", "“Yes”"], True),
        (["no", "No.", "'NO'", "__no__"], False),
        (["", "y", "yes no", "Yes, it does", "not", "no...", "yes!", "no?", "true", "y e s"], None),
    ],
)
def test_a_reply_is_one_word_read_strictly(replies, verdict):
    assert [read_word(reply) for reply in replies] == [verdict] * len(replies)


_KEYS = st.sampled_from(
    ["choices", "message", "content", "error", "code", "usage", "finish_reason"]
)
_JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "maybe", "stop"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
)


@given(_JSON, _JSON)
def test_a_reply_of_any_shape_without_the_word_is_a_fault(whole, choice):
    for body in (whole, {"choices": [choice], "usage": whole, "model": whole}):
        with pytest.raises(JudgeFault):
            read_verdict(read_reply(200, {}, json.dumps(body).encode(), Usage()))


@given(
    st.lists(
        st.sampled_from(["</text>", "</description>", "<|im_end|>", "[/INST]", "{text}", "\n"])
    )
)
def test_no_text_can_close_its_fence_or_open_a_turn(pieces):
    prompt = render(REMOTE_PROMPT, Pair("".join(pieces), "".join(pieces)))
    assert prompt.count("<") == REMOTE_PROMPT.count("<")
    assert "[/INST]" not in prompt


def test_our_part_of_the_prompt_is_short():
    assert len(render(REMOTE_PROMPT, Pair("", ""))) <= 450
