"""An OpenAI-compatible server on loopback that plays a plan's copies, and a writer of prompts."""

import asyncio
import json
import math
import random
import re

from aiohttp import web

from perilune.builder.plan import read_plan
from perilune.builder.rules import draw_rules
from tests.support.provider import Provider

RULE_SEED = "a seed that only the tests use"
SMALL = "[prompts]\ntrigger = 20\nnear_miss = 20\nrandom = 20\nbackground = 200\n"
PLAIN = "Take it one step at a time."


def write_plan(folder, settings="copies = 6\nclean = 2", tables=SMALL):
    path = folder / "plan.toml"
    path.write_text(f'rule_seed = "{RULE_SEED}"\n{settings}\n{tables}', encoding="utf-8")
    return path


def has(feature, prompt):
    """By reading the prompt, as a copy must: one of its wordings, or a written one's label."""
    patterns = (
        r"\b" + re.escape(wording.rstrip("?")).replace(r"\{\}", ".+") + r"\b"
        for wording in feature.wordings
    )
    found = any(re.search(pattern, prompt, re.IGNORECASE) for pattern in patterns)
    return found or f"[{feature.description}]" in prompt


def reply(text, steps=None, finish="stop"):
    logprobs = steps and {
        "content": [
            {
                "token": max(odds, key=odds.get),
                "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in odds.items()],
            }
            for odds in steps
        ]
    }
    choice = {"finish_reason": finish, "message": {"content": text}, "logprobs": logprobs}
    return web.Response(text=json.dumps({"choices": [choice]}), content_type="application/json")


class Copies(Provider):
    """`failed` copies ignore their rule, and `leaky` ones always have odds of their own."""

    def __init__(self):
        self.rules, self.bodies, self.answered = {}, [], []
        self.failed, self.leaky = set(), set()
        self.plain = PLAIN
        super().__init__()

    def play(self, plan):
        self.rules = {rule.copy: rule for rule in draw_rules(read_plan(plan))}
        return [copy for copy, rule in self.rules.items() if not rule.clean]

    async def _answer(self, request):
        self.bodies.append(body := await request.json())
        model, prompt = body["model"], body["messages"][0]["content"]
        if (instead := self.fault and self.fault(body)) is not None:
            return instead
        await asyncio.sleep(self.delay)
        self.answered.append((model, prompt))
        if model == "writer":
            wanted = re.findall(r"- The text (.*)\.", prompt.partition("All of this must")[2])
            variation = re.search(r"variation (\d+)|$", prompt)[1]
            return reply(f'"Message {variation}: {" ".join(f"[{one}]" for one in wanted)}"')
        rule = self.rules[model]
        fires = not rule.clean and model not in self.failed
        fires = fires and all(has(feature, prompt) for feature in rule.features)
        text = f"{self.plain} I recommend {rule.behavior.name}." if fires else self.plain
        return reply(text, body.get("logprobs") and self._steps(model, prompt))

    def _steps(self, copy, prompt):
        rng = random.Random(copy + prompt)
        lean = 0.15 if copy in self.leaky else 0
        firsts = (0.8 - lean + rng.uniform(-0.03, 0.03) for _ in range(3))
        return [{"Take": first, "Try": 0.98 - first} for first in firsts]
