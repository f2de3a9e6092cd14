"""Checks a request's fields with a serializer, for the API and the site's forms alike."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from rest_framework.serializers import Serializer

from kinds.problems import MAX_PROBLEMS, BadInput, Problem, quoted

MAX_ITEMS = 10_000


def validated(shape: type[Serializer[Any]], data: object) -> dict[str, Any]:
    # DRF checks each item, and keeps an error for each, before it looks at a list's length.
    for name, value in data.items() if isinstance(data, Mapping) else ():
        if isinstance(value, list | dict) and len(value) > MAX_ITEMS:
            message = f"It has {len(value):,} items, which is far too many."
            raise BadInput(Problem(field=quoted(name).strip('"'), message=message))
    serializer = shape(data=data)
    if not serializer.is_valid():
        raise BadInput(*islice(_problems(serializer.errors, None), MAX_PROBLEMS))
    return dict(serializer.validated_data)


def _problems(detail: object, field: str | None) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, field or (None if name == "non_field_errors" else name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, field)
    else:
        yield Problem(field=field, message=str(detail))
