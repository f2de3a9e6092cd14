"""One shape for every error, on the site and in the API."""

from dataclasses import dataclass, field

from competition.errors import OverLimit, Refused
from kinds.problems import BadInput, Problem, TooLarge


@dataclass(frozen=True)
class Refusal:
    status: int
    code: str
    message: str
    problems: list[Problem]
    headers: dict[str, str] = field(default_factory=dict)


def describe(error: Refused | BadInput) -> Refusal:
    if isinstance(error, BadInput):
        status, code = (413, "too_large") if isinstance(error, TooLarge) else (400, "bad_input")
        return Refusal(status, code, str(error), error.problems)
    headers = {"Retry-After": str(error.retry_after)} if isinstance(error, OverLimit) else {}
    if error.status == 503:
        headers["Retry-After"] = "5"
    if error.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return Refusal(error.status, error.code, error.message, [], headers)
