"""How large a request's body may be, and when it arrived."""

from datetime import datetime

from django.http import HttpRequest, UnreadablePostError
from django.utils import timezone

from competition.entries import MAX_FILE_BYTES
from competition.errors import Refused
from competition.models import Round
from kinds.archives import MAX_BUNDLE_BYTES, MB
from kinds.problems import Problem, TooLarge
from perilune.admitting import ARRIVED
from perilune.errors import outage

_ROOM_FOR_FIELDS = 64 * 1024
_MAX_PAGES_BYTES = 2 * MB  # The form of settings, which has the overview and the terms.
_BUNDLE_ROUTES = (
    *("new-round", "console-settings", "console-versions"),
    *("api:rounds", "api:bundle", "api:versions"),
)
_ENTRY_ROUTES = ("submit", "console-entries", "api:submissions", "api:validate", "api:baselines")


class LengthRequired(Refused):
    status = 411


def receive(request: HttpRequest) -> None:
    """Refuses a body that is too large before reading it. Reads the others, bundles aside."""
    stated = request.META.get("CONTENT_LENGTH") or ""
    if not stated.isdecimal() and "Transfer-Encoding" in request.headers:
        raise LengthRequired("length_required", "Send the body with a Content-Length header.")
    route = request.resolver_match.view_name if request.resolver_match else ""
    files, length = (
        request.content_type == "multipart/form-data",
        int(stated) if stated.isdecimal() else 0,
    )
    bundle, limit = files and route in _BUNDLE_ROUTES, MAX_FILE_BYTES
    if route in _BUNDLE_ROUTES:
        limit = MAX_BUNDLE_BYTES if files else _MAX_PAGES_BYTES
    elif files and route in _ENTRY_ROUTES and length > limit:
        limit = _largest_entry(request)
    if length > limit + _ROOM_FOR_FIELDS:
        raise TooLarge(Problem(message=f"That is too large. The limit is {limit // MB} MB."))
    if not bundle:
        if length and _length_read(request) < length:
            raise Refused("cut_short", "The request was cut short. Send it again.")
        request.META.setdefault(ARRIVED, timezone.now())


def _largest_entry(request: HttpRequest) -> int:
    slug = request.resolver_match.kwargs["slug"] if request.resolver_match else ""
    round = Round.objects.filter(slug=slug).only("kind", "options").first()
    return round.scorer.max_entry_bytes if round else MAX_FILE_BYTES


def _length_read(request: HttpRequest) -> int:
    try:
        return len(request.body)
    except UnreadablePostError as error:
        if refusal := outage(error):
            raise refusal from None
        return 0


def arrival(request: HttpRequest) -> datetime:
    """When the whole body was in, before any wait for the database."""
    moment: datetime = request.META[ARRIVED]
    return moment
