"""The OpenAPI schema: request bodies from the serializers, and answers from `perilune.shapes`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, get_args, get_origin

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import TypeAdapter

from perilune import shapes

F = TypeVar("F", bound=Callable[..., Any])

CSV, ZIP = "text/csv", "application/zip"
_COMPONENTS = "#/components/schemas/"
_used: dict[str, Any] = {}


class Bearer(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "perilune.api.auth.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "Made at /accounts/tokens/."}


def reference(shape: Any) -> dict[str, str]:
    name = "".join(inner.__name__ for inner in get_args(shape)) + shape.__name__
    _used[name] = shape
    return {"$ref": _COMPONENTS + name}


def operation(
    name: str,
    answer: Any = None,
    *,
    status: Sequence[int] = (),
    body: Any = None,
    parameters: Sequence[Any] = (),
) -> Callable[[F], F]:
    """Puts a method in the schema, under its module's name and summed up by its docstring."""
    if answer is None:
        responses: dict[Any, Any] = {204: OpenApiResponse(description="Done.")}
    elif isinstance(answer, str | tuple):
        file = OpenApiResponse({"type": "string", "format": "binary"}, "A file.")
        responses = {
            (200, kind): file for kind in ([answer] if isinstance(answer, str) else answer)
        }
    else:
        schema = answer if isinstance(answer, dict) else reference(answer)
        responses = {code: OpenApiResponse(schema, "Done.") for code in status or [200]}
    responses["4XX"] = OpenApiResponse(reference(shapes.Error), "Refused. Nothing was stored.")
    responses[503] = OpenApiResponse(reference(shapes.Error), "Try again shortly.")
    if "next" in getattr(get_origin(answer) or answer, "__annotations__", ()):
        parameters = [*parameters, OpenApiParameter("page", {"type": "integer", "minimum": 1})]
    request = body if body is None or isinstance(body, Mapping) else {"application/json": body}

    def decorate(method: F) -> F:
        summary, _, description = (inspect.getdoc(method) or "").partition("\n")
        return extend_schema(
            operation_id=name,
            summary=summary,
            description=description.strip() or summary,
            tags=[method.__module__.rpartition(".")[2]],
            request=request,
            responses=responses,
            parameters=parameters,
        )(method)

    return decorate


def add_shapes(result: dict[str, Any], **_: object) -> dict[str, Any]:
    components = result["components"].setdefault("schemas", {})
    for name, shape in _used.items():
        schema = TypeAdapter(shape).json_schema(ref_template=_COMPONENTS + "{model}")
        components |= schema.pop("$defs", {}) | {name: schema | {"title": name}}
    return result
