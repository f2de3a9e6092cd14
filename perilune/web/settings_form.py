"""A round's settings as a form shows them, and back."""

import hashlib
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from django.conf import settings
from django.http import QueryDict
from django.utils import timezone
from pydantic.fields import FieldInfo

from competition.bundle import PAGES
from competition.round_file import round_file_for
from kinds.registry import DEFAULT, installed
from kinds.text import tidy

_TIMES = ("opens", "closes", "merge_deadline", "freeze")
_USUAL_LENGTH = timedelta(days=90)


def blank_values(kind: str) -> dict[str, Any]:
    kind = kind if kind in installed() else DEFAULT
    fields = round_file_for({"kind": kind}).model_fields
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    defaults = {name: field.default for name, field in fields.items() if not field.is_required()}
    return defaults | {"kind": kind, "opens": today, "closes": today + _USUAL_LENGTH}


def shown(values: Mapping[str, Any], editable: Collection[str] | None = None) -> dict[str, Any]:
    kind = installed()[values["kind"]]
    texts = {name: _text(values.get(name)) for name in _names(kind.name)}
    fixed = {name: editable is not None and name not in editable for name in texts}
    return {
        "kind": kind.name,
        "tables_help": f"Its tables ({', '.join(kind.tables)}): together, or in a zip.",
        "judged": kind.model_construct().judged,
        "values": texts,
        "fixed": fixed,
        "was": " ".join(_mark(name, text) for name, text in texts.items()),
        "judges": [(name, name) for name in dict.fromkeys([texts["judge"], *settings.JUDGES])],
        "second_judges": [("", "None"), *((name, name) for name in settings.JUDGES)],
        "entrances": [("false", "Anyone"), ("true", "Only those invited")],
        "options": [
            {"name": name, "value": texts[name], "fixed": fixed[name]} | _drawn(name, field)
            for name, field in kind.model_fields.items()
        ],
    }


def typed_settings(posted: QueryDict) -> dict[str, object]:
    kind = str(posted.get("kind") or DEFAULT)
    texts = _texts(posted, kind).items()
    return {"kind": kind} | {name: _value(name, text, kind) for name, text in texts if text}


def changed_settings(posted: QueryDict, kind: str) -> dict[str, object]:
    """Only what this person changed, so that saving moves no time and undoes nobody's change."""
    was, texts = str(posted.get("was", "")).split(), _texts(posted, kind).items()
    return {name: _value(name, text, kind) for name, text in texts if _mark(name, text) not in was}


def _names(kind: str) -> list[str]:
    return [
        name for name in (*round_file_for({"kind": kind}).model_fields, *PAGES) if name != "kind"
    ]


def _is_a_list(field: FieldInfo | None) -> bool:
    return field is not None and get_origin(field.annotation) in (list, tuple)


def _drawn(name: str, field: FieldInfo) -> dict[str, Any]:
    """How one of a kind's own settings is asked for."""
    extra: Any = field.json_schema_extra or {}
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    return {
        "label": field.title or name.replace("_", " ").capitalize(),
        "choices": [(one, extra.get("words", {}).get(one, one)) for one in choices],
        "kind": "textarea"
        if _is_a_list(field)
        else "number"
        if field.annotation is int
        else "text",
        "optional": _is_a_list(field),
        "help": field.description,
    }


def _texts(posted: QueryDict, kind: str) -> dict[str, str]:
    texts = {name: tidy(str(posted[name])) for name in _names(kind) if name in posted}
    # A browser leaves out seconds that are zero.
    short = (name for name in _TIMES if texts.get(name, "").count(":") == 1)
    return texts | {name: f"{texts[name]}:00" for name in short}


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
    if isinstance(value, list | tuple):
        return "\n".join(map(str, value))
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _value(name: str, text: str, kind: str) -> object:
    if name in _TIMES:
        return f"{text}Z" if text else None
    if _is_a_list(round_file_for({"kind": kind}).model_fields.get(name)):
        return [line.strip() for line in text.splitlines() if line.strip()]
    return text


def _mark(name: str, text: str) -> str:
    return hashlib.sha256(ascii((name, text)).encode()).hexdigest()[:16]
