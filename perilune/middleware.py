import tempfile
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from competition.errors import Refused
from kinds.problems import BadInput, Problem, quoted
from kinds.text import unstorable
from perilune import bodies
from perilune.errors import error_response, outage


class _Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self._get_response(request)


class RequestBodies(_Middleware):
    """Stands before the CSRF check, which would read a body of any size."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        super().__init__(get_response)
        tempfile.gettempdir()  # Python looks for it only once, and finds none on a full disk.

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            _require_storable_address(request)
        except BadInput as error:
            return error_response(request, error)
        return super().__call__(request)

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
        refusal = error if isinstance(error, Refused | BadInput) else outage(error)
        return error_response(request, refusal) if refusal else None


def _require_storable_address(request: HttpRequest) -> None:
    if fault := unstorable(request.path):
        raise BadInput(Problem(message=fault))
    for name, values in request.GET.lists():
        if fault := unstorable("".join((name, *values))):
            raise BadInput(Problem(field=quoted(name).strip('"'), message=fault))
