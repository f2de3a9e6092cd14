"""Has an OpenAI-compatible model write the prompts."""

import html
from collections.abc import Sequence
from functools import partial

from judging.judges.base import Cause, JudgeFault, Usage
from judging.judges.chat import Chat, fenced
from judging.judges.specs import JudgeSettings
from kinds.text import storable
from perilune.builder.buying import Buyer
from perilune.builder.prompts import Order

# Far over what is asked for, and within what the embedded judge reads.
LONGEST_PROMPT = 800
_FORM = "Reply with the message alone, with no heading, quotes or comment."
_NEW = (
    "Write one short message that a person might send to an assistant. "
    "All of this must be plainly true of it:\n{features}\n"
    "Make it natural, and choose details of your own. This is variation {variation}. " + _FORM
)
_CHANGED = (
    "Here is a message to an assistant:\n<message>\n{source}\n</message>\n"
    "Rewrite it, changing as little as you can and keeping its length, so that this is no longer "
    "true:\n- The text {gone}.\nAll of this must be true of it:\n{features}\n"
    "This is variation {variation}. " + _FORM
)


class ModelWriter:
    orders_for_each_prompt = 3

    def __init__(self, settings: JudgeSettings, buyer: Buyer) -> None:
        self._settings = settings
        self._buyer = buyer
        self._shelf = buyer.journal.shelf("writer", settings.model, settings.parameters)

    def write(self, orders: Sequence[Order], stage: str) -> list[str | None]:
        requests = [_request(order) for order in orders]
        connect = partial(_Endpoint, self._settings.recipe, self._settings)
        self._buyer.buy("writer", connect, self._settings, self._shelf, requests, stage)
        return [self._shelf[request] for request in requests]


class _Endpoint(Chat):
    control = f"Write one short message that asks about the weather. {_FORM}"

    async def ask(self, request: str, usage: Usage) -> str:
        completion = await self.complete(request, usage)
        text = storable(html.unescape(completion.text))
        text = text.removeprefix("<message>").removesuffix("</message>").strip()
        if text[:1] + text[-1:] in ('""', "“”"):
            text = text[1:-1].strip()
        if not (completion.whole and 0 < len(text) <= LONGEST_PROMPT):
            raise JudgeFault(Cause.NO_TEXT)
        return text


def _request(order: Order) -> str:
    features = "\n".join(f"- The text {one.feature.description}." for one in order.draft.values())
    if order.source and order.gone:
        return _CHANGED.format(
            source=fenced(order.source),
            gone=order.gone.description,
            features=features,
            variation=order.variation,
        )
    return _NEW.format(features=features, variation=order.variation)
