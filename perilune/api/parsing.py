from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from competition.entries import MAX_FILE_BYTES
from kinds.problems import BadInput, Problem, TooLarge
from kinds.tables.json_records import parse_json
from kinds.tables.rows import Unreadable
from kinds.text import NOT_UTF8
from perilune.validating import validated


class JSONBody(BaseParser):
    """Reads JSON as a JSON file is read, with the same limits and messages."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise TooLarge(Problem(message="A JSON body may have 1 MB at most."))
        try:
            body = parse_json(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise BadInput(Problem(message=NOT_UTF8)) from None
        except Unreadable as error:
            raise BadInput(Problem(row=error.row, message=str(error))) from None
        if not isinstance(body, dict):
            raise BadInput(Problem(message="The body must be a JSON object."))
        return body


class AlwaysJSON(DefaultContentNegotiation):
    """Ignores Accept, so that asking for text/csv from the CSV route is no error."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer, *_ = renderers
        return renderer, renderer.media_type


def parsed(shape: type[Serializer[Any]], request: Request) -> dict[str, Any]:
    return validated(shape, request.data)


def is_multipart(request: Request) -> bool:
    return request.content_type.startswith("multipart/")
