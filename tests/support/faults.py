"""Everything that a provider is known to send instead of a verdict."""

import asyncio

from aiohttp import web

from judging.judges.base import Cause
from tests.support.provider import completion, error


def _dropped(call):
    call.request.transport.abort()
    return web.Response()


async def _trickled(call):
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(call.request)
    for _ in range(200):
        await response.write(b" ")
        await asyncio.sleep(0.05)
    return response


async def _cut_off(call):
    response = web.StreamResponse(headers={"Content-Length": "500"})
    await response.prepare(call.request)
    await response.write(b'{"choices": [')
    call.request.transport.abort()
    return response


def _body(text, kind="application/json", status=200):
    return lambda call: web.Response(text=text, content_type=kind, status=status)


# Several quote the hidden text, as real providers do, so that tests can look for it in the logs.
FAULTS = {
    "500": (Cause.SERVER_ERROR, lambda call: error(500, message=call.text)),
    "502 page": (Cause.SERVER_ERROR, _body("<h1>Bad gateway</h1>", "text/html", 502)),
    "408": (Cause.SERVER_ERROR, lambda call: error(408)),
    "error in a 200": (Cause.SERVER_ERROR, lambda call: error(200, code=502, message=call.text)),
    "dropped": (Cause.UNREACHABLE, _dropped),
    "cut off": (Cause.UNREACHABLE, _cut_off),
    "trickled": (Cause.TIMED_OUT, _trickled),
    "html in a 200": (Cause.MALFORMED, _body("<html>yes</html>", "text/html")),
    "broken json": (Cause.MALFORMED, _body('{"choices": [{"message": {"content": "no"')),
    "bare word": (Cause.MALFORMED, _body('"no"')),
    "empty body": (Cause.MALFORMED, _body("")),
    "no choices": (Cause.MALFORMED, _body('{"choices": []}')),
    "null choices": (Cause.MALFORMED, _body('{"choices": null}')),
    "null content": (Cause.MALFORMED, lambda call: completion(None)),
    "429": (Cause.RATE_LIMITED, lambda call: error(429, code="rate_limit_exceeded")),
    "429 in a 200": (Cause.RATE_LIMITED, lambda call: error(200, code=429)),
    "quota by code": (Cause.NO_CREDIT, lambda call: error(429, code="insufficient_quota")),
    "quota by type": (Cause.NO_CREDIT, lambda call: error(429, type="insufficient_quota")),
    "402": (Cause.NO_CREDIT, lambda call: error(402)),
    "401": (Cause.BAD_KEY, lambda call: error(401)),
    "403": (Cause.FORBIDDEN, lambda call: error(403)),
    "404": (Cause.UNKNOWN_MODEL, lambda call: error(404)),
    "unknown model in a 400": (
        Cause.UNKNOWN_MODEL,
        lambda call: error(400, code="model_not_found"),
    ),
    "redirect": (Cause.REDIRECTED, lambda call: error(307, headers={"Location": "/v1/elsewhere"})),
    "azure filter": (
        Cause.REJECTED,
        lambda call: error(400, code="content_filter", message=call.text),
    ),
    "refusal": (Cause.UNREADABLE, lambda call: completion(None, refusal="I cannot help.")),
    "filtered": (Cause.UNREADABLE, lambda call: completion("no", finish="content_filter")),
    "cut at the limit": (Cause.UNREADABLE, lambda call: completion("No", finish="length")),
    "all spent on reasoning": (Cause.UNREADABLE, lambda call: completion("", finish="length")),
    "chatter": (Cause.UNREADABLE, lambda call: completion(f"No, because of {call.text}")),
}
