from typing import Any

from django.core.paginator import EmptyPage, Page, PageNotAnInteger, Paginator
from django.http import HttpRequest

from competition.errors import NotFound
from kinds.problems import BadInput, Problem

PAGE_SIZE = 50


def requested_page(request: HttpRequest, items: Any) -> Page[Any]:
    try:
        return Paginator(items, PAGE_SIZE).page(request.GET.get("page") or 1)
    except PageNotAnInteger:
        raise BadInput(Problem(field="page", message="A page is a whole number.")) from None
    except EmptyPage:
        raise NotFound("page") from None
