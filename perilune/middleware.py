import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse

from competition.errors import Refused
from kinds.problems import BadInput
from perilune import bodies
from perilune.errors import Unavailable, error_response

log = logging.getLogger(__name__)


class _Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)


class RequestBodies(_Middleware):
    """Stands before the CSRF check, which would read a body of any size."""

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if request.method in ("GET", "HEAD"):
            return None
        try:
            bodies.receive(request)
        except (Refused, BadInput) as error:
            return error_response(request, error)
        return None


class Refusals(_Middleware):
    """Turns a refusal that no view dealt with into a page, or into JSON under /api/."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            log.error("A request failed in the database (%s).", type(error).__name__)
            error = Unavailable("unavailable", "The database is not answering. Try again shortly.")
        return error_response(request, error) if isinstance(error, Refused | BadInput) else None
