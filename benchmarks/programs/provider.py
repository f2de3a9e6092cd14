"""The tests' provider, which here also answers inspect_ai's grading prompt."""

import asyncio
import json
import re
from collections import Counter
from contextlib import closing
from functools import partial
from typing import Any

from aiohttp import web

from benchmarks.processes import serve
from tests.support.provider import Call, Provider, completion, fits

_GRADING = re.compile(r"\n\[BEGIN SUBMISSION .*\n(.*)\n\[END .*\n\n\[BEGIN CRITERION .*\n(.*)\n")


class GradingProvider(Provider):
    async def _answer(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        if not (grading := _GRADING.search(body["messages"][0]["content"])):
            return await super()._answer(request)
        text, description = grading.groups()
        self.calls.append(Call(description, text, body, request, at=0))
        await asyncio.sleep(self.delay)
        reply = json.loads(completion(f"GRADE: {'C' if fits(description, text) else 'I'}").text)
        reply["usage"]["total_tokens"] = sum(reply["usage"].values())  # It insists on this one.
        return web.json_response(reply)


def tally(provider: Provider, delay: float) -> dict[str, Any]:
    calls, provider.calls, provider.delay = provider.calls, [], delay
    return {
        "url": provider.url,
        "calls": len(calls),
        "calls_by_description": Counter(call.description for call in calls),
        "characters": sum(len(m["content"]) for call in calls for m in call.body["messages"]),
    }


if __name__ == "__main__":
    with closing(GradingProvider()) as server:
        serve(partial(tally, server))
