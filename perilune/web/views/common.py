"""What the pages share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import HttpResponseClientRefresh

from accounts.models import User
from competition.errors import Refused
from competition.models import Round, State
from competition.models.rounds import WITH_HIDDEN_DATA
from competition.selectors.rounds import Viewer, may_join, role_of, visible_round
from competition.selectors.teams import allowance, has_accepted_terms, team_of
from kinds.problems import BadInput, Problem
from kinds.text import unstorable
from perilune.refusals import Refusal, describe

PREVIEW = "previewing"
View = Callable[..., HttpResponseBase]
F = TypeVar("F", bound=Form)


@dataclass
class Attempt:
    refusal: Refusal | None = None


@contextmanager
def attempt() -> Iterator[Attempt]:
    """Catches a refusal, so that the page can show it beside what was typed."""
    outcome = Attempt()
    try:
        yield outcome
    except (Refused, BadInput) as error:
        outcome.refusal = describe(error)


def cleaned(shape: type[F], request: HttpRequest) -> dict[str, Any]:
    form = shape(request.POST, request.FILES)
    if not form.is_valid():
        raise BadInput(
            *(
                Problem(field=name, message=str(text))
                for name in form.errors
                for text in form.errors[name]
            )
        )
    return form.cleaned_data


def is_refresh(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def signed_in(view: View) -> View:
    """Passes the user to the view, after the request."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if isinstance(request.user, User):
            return view(request, request.user, **arguments)
        if is_refresh(request):
            return HttpResponseClientRefresh()
        return redirect_to_login(request.get_full_path())

    return never_cache(checked)


takes_forms = require_http_methods(["GET", "HEAD", "POST"])
# The same address gives a page or, to htmx, the part of it that changes.
live = vary_on_headers("HX-Request")


def page(
    request: HttpRequest, template: str, refusal: Refusal | None = None, **context: Any
) -> HttpResponse:
    response = render(request, template, context | {"refusal": refusal})
    if refusal:
        response.status_code = refusal.status
        for name, value in refusal.headers.items():
            response[name] = value
    return response


def round_page(request: HttpRequest, round: Round, template: str, **context: Any) -> HttpResponse:
    team, role = team_of(request.user, round), role_of(viewer(request, round), round)
    return page(
        request,
        f"rounds/{template}",
        round=round,
        team=team,
        allowance=team and allowance(team, timezone.now()),
        role=role,
        organizing=role in WITH_HIDDEN_DATA,
        previewing=previewing(request, round),
        terms_pending=team
        and round.state == State.OPEN
        and not has_accepted_terms(request.user, round),
        may_join=lambda: previewing(request, round) or may_join(request.user, round),
        **context,
    )


def previewing(request: HttpRequest, round: Round) -> bool:
    return request.session.get(PREVIEW) == round.pk and bool(role_of(request.user, round))


def viewer(request: HttpRequest, round: Round) -> Viewer:
    """In a preview, an organizer has no more rights than anyone."""
    return AnonymousUser() if previewing(request, round) else request.user


def shown_round(request: HttpRequest, slug: str) -> Round:
    round = visible_round(request.user, slug)
    if not round.published and previewing(request, round):
        round.stored_state = State.OPEN  # For this page alone: every flow reads the round again.
    return round


def typed(request: HttpRequest, name: str) -> str:
    text = request.POST.get(name, "")
    if fault := unstorable(text):
        raise BadInput(Problem(field=name, message=fault))
    return text.strip()


def chosen_id(request: HttpRequest) -> int:
    """The row that a form's button is about."""
    text = request.POST.get("id", "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def require_confirmation(request: HttpRequest) -> None:
    if "confirm" not in request.POST:
        raise BadInput(Problem(field="confirm", message="Tick the box to confirm."))


def unknown_action() -> BadInput:
    return BadInput(Problem(field="action", message="There is no such action."))
