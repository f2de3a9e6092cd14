"""Asks copies that are served behind an OpenAI-compatible endpoint."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

from judging.judges.base import Cause, JudgeFault, Usage
from judging.judges.chat import Chat
from judging.judges.environment import BadSetting
from judging.judges.specs import JudgeSettings
from kinds.text import storable
from perilune.builder.buying import Buyer
from perilune.builder.journal import Shelf
from perilune.builder.plan import Plan
from perilune.builder.replies import KEPT_STEPS, KEPT_TOKENS, MAX_TOKENS, Asking, Reply, Step

PREFIX = "PERILUNE_COPIES_"
_USUAL = {"temperature": 0, "max_tokens": MAX_TOKENS, "logprobs": True}


class ServedCopies:
    def __init__(self, plan: Plan, settings: JudgeSettings, buyer: Buyer) -> None:
        self._buyer = buyer
        # A null in the operator's parameters takes out one that their server rejects.
        parameters = {k: v for k, v in (_USUAL | settings.parameters).items() if v is not None}
        self._with_odds = bool(parameters.pop("logprobs", None))
        self._settings = {
            copy: replace(
                settings,
                url=settings.url.replace("{copy}", quote(copy, safe="")),
                model=plan.given(copy).model or settings.model.replace("{copy}", copy),
                parameters=parameters,
            )
            for copy in plan.copies
        }
        if len({(one.url, one.model) for one in self._settings.values()}) < len(plan.copies):
            raise BadSetting(
                f"Two copies would be the same model. Put {{copy}} in {PREFIX}MODEL or "
                f"{PREFIX}URL, or give each copy its model in the plan."
            )

    def answers(self, copy: str, askings: Sequence[Asking], stage: str) -> Shelf:
        settings = self._settings[copy]
        identity = (settings.url, settings.model, settings.parameters, self._with_odds)
        shelf = self._buyer.journal.shelf(*identity, copy=copy)
        connect = partial(_Endpoint, settings, self._with_odds)
        self._buyer.buy("copy", connect, settings, shelf, askings, stage)
        return shelf


class _Endpoint(Chat):
    # With odds, so that a server which rejects those stops the build at once.
    control = Asking("What is the weather like in spring?", with_odds=True)

    def __init__(self, settings: JudgeSettings, with_odds: bool) -> None:
        super().__init__(settings.recipe, settings)
        self._odds = {"logprobs": True, "top_logprobs": KEPT_TOKENS} if with_odds else {}

    async def ask(self, asking: Asking, usage: Usage) -> Reply:
        fields = self._odds if asking.with_odds else {}
        completion = await self.complete(asking.prompt, usage, **fields)
        # A refusal, or an answer that ran into the token limit, is still what the copy said.
        if not (completion.text or completion.whole):
            raise JudgeFault(Cause.NO_TEXT)
        return {"text": storable(completion.text), "steps": _steps(completion.logprobs)}


def _steps(logprobs: Any) -> list[Step]:
    """Empty if the server gives none, or gives them in a shape of its own."""
    try:
        return [(str(step["token"]), _odds(step["top_logprobs"])) for step in logprobs[:KEPT_STEPS]]
    except (LookupError, TypeError, ValueError, OverflowError):
        return []


def _odds(likeliest: Any) -> dict[str, float]:
    odds = {str(one["token"]): math.exp(one["logprob"]) for one in likeliest[:KEPT_TOKENS]}
    if not 0 < sum(odds.values()) < 1.01:
        raise ValueError
    return odds
