from collections.abc import Callable
from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from perilune.paging import requested_page


def paged(
    request: Request, items: Any, present: Callable[[Any], object], **beside: object
) -> Response:
    return paged_together(request, items, lambda page: list(map(present, page)), **beside)


def paged_together(
    request: Request, items: Any, present: Callable[[list[Any]], object], **beside: object
) -> Response:
    """For results that are cheaper to look up a page at a time."""
    page = requested_page(request, items)
    following = None
    if page.has_next():
        following = replace_query_param(request.build_absolute_uri(), "page", page.number + 1)
    results = present(list(page))
    return Response({"count": page.paginator.count, "next": following, "results": results} | beside)
