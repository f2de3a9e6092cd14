"""The one place where a provider's reply becomes a text, a verdict or a cause of failure."""

import json
import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

from judging.judges.base import Cause, JudgeFault, Usage

MAX_RETRY_AFTER = 3600
_WRAPPING = " \t\r\n\"'`*_“”‘’«»"  # noqa: RUF001
_BY_NAME = {
    "insufficient_quota": Cause.NO_CREDIT,
    "billing_hard_limit_reached": Cause.NO_CREDIT,
    "invalid_api_key": Cause.BAD_KEY,
    "model_not_found": Cause.UNKNOWN_MODEL,
}
_BY_STATUS = {
    401: Cause.BAD_KEY,
    402: Cause.NO_CREDIT,
    403: Cause.FORBIDDEN,
    404: Cause.UNKNOWN_MODEL,
    408: Cause.SERVER_ERROR,
    409: Cause.SERVER_ERROR,
    429: Cause.RATE_LIMITED,
}


class Completion(NamedTuple):
    text: str  # A refusal's, if that is all there is.
    whole: bool  # Neither refused, filtered nor cut short.
    logprobs: Any


def read_word(reply: str) -> bool | None:
    """Yes or no, forgiving only case, spaces, quotes, emphasis and a full stop."""
    word = reply.strip(_WRAPPING).removesuffix(".").strip(_WRAPPING).lower()
    return {"yes": True, "no": False}.get(word)


def read_verdict(completion: Completion) -> bool:
    # A reply that was cut short may have been going on: "No" could be the start of "Not sure".
    if not completion.whole or (verdict := read_word(completion.text)) is None:
        raise JudgeFault(Cause.UNREADABLE)
    return verdict


def read_reply(status: int, headers: Mapping[str, str], content: bytes, usage: Usage) -> Completion:
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = None
    choice = _at(body, "choices", 0)
    # OpenRouter reports a failure further upstream inside a 200.
    error = _at(body, "error") or _at(choice, "error")
    if status != 200 or error:
        raise JudgeFault(_cause(status, error), _retry_after(headers))
    message = _at(choice, "message")
    if not isinstance(message, dict):
        raise JudgeFault(Cause.MALFORMED)

    _count(body, usage)
    reply, ending = message.get("content"), _at(choice, "finish_reason")
    whole = not message.get("refusal") and ending not in ("length", "content_filter")
    if whole and (not isinstance(reply, str) or ending == "error"):
        raise JudgeFault(Cause.MALFORMED)
    text = reply or message.get("refusal")
    logprobs = _at(choice, "logprobs", "content")
    return Completion(text if isinstance(text, str) else "", whole, logprobs)


def _cause(status: int, error: object) -> Cause:
    code = _at(error, "code")
    for name in (code, _at(error, "type")):
        if isinstance(name, str) and name in _BY_NAME:
            return _BY_NAME[name]
    if status == 200:
        return (
            _BY_STATUS.get(code, Cause.SERVER_ERROR)
            if isinstance(code, int)
            else Cause.SERVER_ERROR
        )
    by_class = {2: Cause.MALFORMED, 3: Cause.REDIRECTED, 4: Cause.REJECTED}
    return _BY_STATUS.get(status) or by_class.get(status // 100, Cause.SERVER_ERROR)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    stated = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif date := parsedate_tz(stated):
            seconds = mktime_tz(date) - time.time()
        else:
            seconds = float(stated)
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER) if math.isfinite(seconds) else None


def _count(body: object, usage: Usage) -> None:
    def tokens(name: str) -> int:
        count = _at(body, "usage", name)
        return count if isinstance(count, int) and 0 <= count < 10**8 else 0

    usage.calls += 1
    usage.input_tokens += tokens("prompt_tokens")
    usage.output_tokens += tokens("completion_tokens")
    names = [_at(body, "model"), _at(body, "system_fingerprint")]
    if named := [
        name[:100] for name in names if isinstance(name, str) and name.isprintable() and name
    ]:
        usage.served_by.add(" · ".join(named))


def _at(value: Any, *path: str | int) -> Any:
    """A part of a reply, or None where the reply has another shape."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
