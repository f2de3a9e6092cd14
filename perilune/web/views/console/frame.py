"""What the console's pages share: who may see them, their actions, and their frame."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from accounts.models import User
from competition.models import Round
from competition.selectors.rounds import require_organizer, require_role, visible_round
from perilune.web.views.acting import Action, act
from perilune.web.views.common import (
    PREVIEW,
    View,
    is_refresh,
    live,
    round_page,
    signed_in,
    takes_forms,
)

Contents = Callable[..., dict[str, Any]]


def console_page(
    template: str,
    actions: Mapping[str, Action] | Callable[..., Mapping[str, Action]] | None = None,
    *,
    part: str = "",
    observers: bool = False,
) -> Callable[[Contents], View]:
    """The function gives the template's contents. `part` is what refreshes itself, until the
    page's `stage` is no longer the one that it was loaded in."""

    def decorate(contents: Contents) -> View:
        @takes_forms
        @live
        @signed_in
        @wraps(contents)
        def view(request: HttpRequest, user: User, slug: str, **path: Any) -> HttpResponse:
            round = visible_round(user, slug)
            (require_role if observers else require_organizer)(user, round)
            if not (refreshing := bool(part) and is_refresh(request)):
                request.session.pop(PREVIEW, None)
            offered = actions(request, **path) if callable(actions) else actions or {}
            if isinstance(outcome := act(request, offered, user, round), HttpResponse):
                return outcome
            shown = contents(request, user, round, **path)
            name = f"console/{part if refreshing else template}"
            response = round_page(request, round, name, refusal=outcome, console=True, **shown)
            if refreshing and request.GET.get("stage") != shown["stage"]:
                response["HX-Refresh"] = "true"
            return response

        return view

    return decorate


def page_of(name: str) -> Callable[[Round], str]:
    return lambda round: reverse(name, args=[round.slug])
