"""What machines ask about the site. Answered first, so with any Host and without TLS."""

from collections.abc import Callable

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from perilune.observing import PROBE, ROUTE


def unapplied_migrations() -> int:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


class Probes:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response
        self._migrated = False
        self._probes = {"/healthz": _health, "/readyz": self._readiness, "/metrics": _metrics}

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if (probe := self._probes.get(request.path)) is None:
            return self._get_response(request)
        request.META[ROUTE] = PROBE
        return probe(request)

    def _readiness(self, request: HttpRequest) -> HttpResponse:
        """The broker and the judge are left out: without them, entries are still accepted."""
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
            self._migrated = self._migrated or not unapplied_migrations()
        except DatabaseError:
            return _plain("The database is not answering.\n", 503)
        return _plain("ready\n") if self._migrated else _plain("Run perilune migrate.\n", 503)


def _health(request: HttpRequest) -> HttpResponse:
    return _plain("ok\n")


def _metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _plain("Metrics are off.\n", 404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        refusal = _plain("Send the metrics token: Authorization: Bearer TOKEN.\n", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    from perilune.metrics import exposition

    return _plain(exposition(), kind="text/plain; version=0.0.4")


def _plain(text: str | bytes, status: int = 200, kind: str = "text/plain") -> HttpResponse:
    headers = {"Content-Type": f"{kind}; charset=utf-8", "Cache-Control": "no-store"}
    return HttpResponse(text, status=status, headers=headers)
