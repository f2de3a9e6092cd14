"""Error responses: JSON under /api/, and a page everywhere else."""

import sys
from dataclasses import asdict
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from competition.errors import NotAllowed, NotFound, OverLimit, Refused
from kinds.problems import BadInput, Problem, TooLarge
from perilune.outages import outage_behind
from perilune.refusals import describe


class Unavailable(Refused):
    status = 503


class Broken(Refused):
    status = 500


def outage(error: BaseException | None) -> Unavailable | None:
    message = outage_behind(error)
    return Unavailable("unavailable", message) if message else None


def error_response(request: HttpRequest, error: Refused | BadInput) -> HttpResponse:
    refusal = describe(error)
    if request.path.startswith("/api/"):
        problems = [asdict(problem) for problem in refusal.problems]
        body = {"code": refusal.code, "message": refusal.message, "problems": problems}
        return JsonResponse(body, status=refusal.status, headers=refusal.headers)
    # Without the request, a page needs no database, which may be what failed.
    page = render_to_string(
        "error.html",
        {"refusal": refusal, "title": HTTPStatus(refusal.status).phrase.capitalize()},
        request if refusal.status < 500 and hasattr(request, "user") else None,
    )
    return HttpResponse(page, status=refusal.status, headers=refusal.headers)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    limits: dict[type, str] = {
        TooManyFieldsSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields",
        TooManyFilesSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files",
        RequestDataTooBig: f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB beside its files",
    }
    if too_much := limits.get(type(exception)):
        message = f"A request may have {too_much} at most."
        return error_response(request, TooLarge(Problem(message=message)))
    message = "The request is malformed, or names a host that this server does not answer for."
    # Django takes a session that could not be saved, for whatever reason, for a bad request.
    return error_response(request, outage(exception) or Refused("bad_request", message))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, NotAllowed("forbidden", "You may not do that."))


def too_many_tries(request: HttpRequest) -> HttpResponse:
    message = "That has been tried too often. Wait a minute, and try again."
    return error_response(request, OverLimit("too_many_tries", message, 60))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, NotFound("page"))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "The form has expired. Go back, reload the page and send it again."
    return error_response(request, NotAllowed("stale_form", message))


def server_error(request: HttpRequest) -> HttpResponse:
    """Also meets what fails in a middleware, where `Refusals` does not reach."""
    broken = Broken("server_error", "Something broke on our side. It is logged.")
    return error_response(request, outage(sys.exception()) or broken)
