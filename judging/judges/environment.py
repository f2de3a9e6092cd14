"""Reads the operator's judges from the environment."""

import json
import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from judging.judges.specs import JudgeSettings

DEFAULT = "default"


class BadSetting(Exception):
    pass


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError
    return text


def _key(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError
    return text


def _parameters(text: str) -> dict[str, Any]:
    parameters = json.loads(text)
    if not isinstance(parameters, dict) or parameters.keys() & {"model", "messages", "stream"}:
        raise ValueError
    return parameters


def _number(
    kind: Callable[[str], Any], least: float, most: float = math.inf
) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if not least <= (number := kind(text)) < most:
            raise ValueError
        return number

    return read


_PRICE = (_number(Decimal, 0, 10**6), "the price of a million tokens, such as 0.25")
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "model": (str, "a model's name"),
    "url": (_url, "a base URL, such as https://api.openai.com/v1"),
    "key": (_key, "plain ASCII text"),
    "parameters": (_parameters, "a JSON object without model, messages or stream"),
    "concurrency": (_number(int, 1, 4097), "a whole number from 1 to 4096"),
    "timeout": (_number(float, 0.01), "a number of seconds above zero"),
    "calls_per_minute": (_number(float, 1), "a number, 1 or more"),
    "max_characters": (_number(int, 1), "a whole number above zero"),
    "input_price": _PRICE,
    "output_price": _PRICE,
}


def read_judges(environment: Mapping[str, str]) -> dict[str, JudgeSettings]:
    judges = {DEFAULT: read_model(environment, "PERILUNE_JUDGE_")}
    for name in environment.get("PERILUNE_JUDGES", "").lower().replace(",", " ").split():
        if name in judges or not re.fullmatch(r"[a-z][a-z0-9-]{0,49}", name):
            raise BadSetting(
                f'PERILUNE_JUDGES cannot hold "{name}". List each further judge once, '
                "named with letters, digits and hyphens."
            )
        prefix = f"PERILUNE_JUDGE_{name.upper().replace('-', '_')}_"
        if not environment.get(f"{prefix}MODEL"):
            raise BadSetting(f'PERILUNE_JUDGES lists "{name}", so {prefix}MODEL must be set.')
        judges[name] = read_model(environment, prefix)
    return judges


def named_judge(environment: Mapping[str, str], name: str) -> JudgeSettings:
    judges = read_judges(environment)
    if name.lower() not in judges:
        raise BadSetting(
            f'The settings define no judge "{name}". Choose from: {", ".join(judges)}.'
        )
    return judges[name.lower()]


def read_model(environment: Mapping[str, str], prefix: str) -> JudgeSettings:
    values = {}
    for field, (read, expected) in _READERS.items():
        if text := environment.get(prefix + field.upper(), "").strip():
            try:
                values[field] = read(text)
            except (ValueError, ArithmeticError):
                raise BadSetting(f"{prefix}{field.upper()} must be {expected}.") from None
    if "url" in values and "model" not in values:
        raise BadSetting(f"{prefix}URL is set, so {prefix}MODEL must name the model to call.")
    for remote_only in ("key", "parameters"):
        if remote_only in values and "url" not in values:
            raise BadSetting(
                f"{prefix}{remote_only.upper()} is for a remote model. Set {prefix}URL."
            )
    return JudgeSettings(**values)
