"""Checks a request's fields with a serializer, for the API and the site's forms alike."""

from collections.abc import Iterator
from typing import Any

from rest_framework.serializers import Serializer

from kinds.problems import BadInput, Problem


def validated(shape: type[Serializer[Any]], data: object) -> dict[str, Any]:
    serializer = shape(data=data)
    if not serializer.is_valid():
        raise BadInput(*_problems(serializer.errors, None))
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
