"""How a log line looks, and what is kept out of it."""

import json
import logging
import re
import time
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from judging.judges.environment import BadSetting

request_id: ContextVar[str] = ContextVar("request_id", default="")

# The keys in mailed links, API tokens, and query strings, which carry providers' codes.
_SECRETS = re.compile(r"(confirm-email/|reset/key/|prl_|\?(?=[^\s=]*=))[^\s'\"]+")


def redacted(text: str) -> str:
    return _SECRETS.sub(r"\1...", text)


class Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%X")

    def formatMessage(self, record: logging.LogRecord) -> str:
        line = super().formatMessage(record)
        return f"{line} [{current}]" if (current := request_id.get()) else line

    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


class Json(logging.Formatter):
    """Lists its fields, since Django attaches the whole request to some records."""

    def format(self, record: logging.LogRecord) -> str:
        second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        line = {
            "time": f"{second}.{int(record.msecs):03}Z",
            "level": record.levelname,
            "logger": record.name,
            "message": redacted(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info:
            line["exception"] = redacted(self.formatException(record.exc_info))
        return json.dumps(line)


def read_logging(environment: Mapping[str, str], *, on_terminal: bool) -> dict[str, Any]:
    format = environment.get("PERILUNE_LOG_FORMAT") or ("text" if on_terminal else "json")
    if format not in ("text", "json"):
        raise BadSetting("PERILUNE_LOG_FORMAT must be text or json.")
    access = environment.get("PERILUNE_ACCESS_LOG") or ("1" if format == "json" else "0")
    if access not in ("0", "1"):
        raise BadSetting("PERILUNE_ACCESS_LOG must be 0 or 1.")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": f"{__name__}.{format.title()}"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "judging": {"level": "INFO"},
            "perilune": {"level": "INFO"},
            "perilune.access": {"level": "INFO" if access == "1" else "WARNING"},
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},
        },
    }
