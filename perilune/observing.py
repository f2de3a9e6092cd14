"""Gives every request an id, a line in the log and a place in the metrics.

It wraps the WSGI application, so that it also sees what is answered in front of Django.
"""

import logging
import random
import time
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from perilune.logs import redacted, request_id
from perilune.proxies import believe_scheme, client_address

log = logging.getLogger("perilune.access")

# Whoever answers a request names its route under this key of the environ. Names must be few.
ROUTE = "perilune.route"
PROBE = "probe"
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_LONGEST_PATH = 300


def observed(application: WSGIApplication) -> WSGIApplication:
    if counting := bool(settings.METRICS_TOKEN):
        from perilune.metrics import count_request

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started, status = time.perf_counter(), "500"
        # Left set, for the errors of a body that is streamed after this returns.
        request_id.set(current := f"{random.getrandbits(64):016x}")
        believe_scheme(environ)

        def start(line: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            nonlocal status
            status = line[:3]
            return start_response(line, [*headers, ("X-Request-ID", current)], *error)

        try:
            return application(environ, start)
        finally:
            seconds = time.perf_counter() - started
            route = environ.get(ROUTE, "other")
            method = environ["REQUEST_METHOD"] if environ["REQUEST_METHOD"] in _METHODS else "OTHER"
            if counting:
                count_request(route, method, status, seconds)
            if log.isEnabledFor(logging.INFO) and (route, status) != (PROBE, "200"):
                _log(environ, route, method, status, seconds)

    return respond


def _log(environ: WSGIEnvironment, route: str, method: str, status: str, seconds: float) -> None:
    # Escaped, so that a path cannot start a line of its own.
    path = redacted(environ["PATH_INFO"][:_LONGEST_PATH].encode("unicode_escape").decode())
    record = logging.LogRecord(log.name, logging.INFO, "", 0, f"{method} {path} {status}", (), None)
    record.fields = {
        "method": method,
        "path": path,
        "route": route,
        "status": int(status),
        "ms": round(seconds * 1000, 1),
        "client": client_address(environ),
    }
    log.handle(record)  # Spares log.info's search of the stack for its caller.


class RouteNames:
    """Names the route of a request that Django answers."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if request.resolver_match:
            request.META[ROUTE] = f"/{request.resolver_match.route}"
        elif request.path.startswith(settings.STATIC_URL):
            request.META[ROUTE] = "static"
        return response
