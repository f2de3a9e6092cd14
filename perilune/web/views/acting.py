"""Pages whose forms each name an action."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from perilune.console.inputs import Chosen, Fields, Nothing
from perilune.refusals import Refusal
from perilune.validating import validated
from perilune.web.views.common import attempt, require_confirmation, unknown_action


@dataclass(frozen=True)
class Action:
    run: Callable[..., Any]
    fields: type[Fields] = Nothing
    done: str = ""
    confirmed: bool = False
    on_a_row: bool = False
    # Where to go with its result, if not back to the same page.
    then: Callable[[Any], str] | None = None


def act(
    request: HttpRequest, actions: Mapping[str, Action], *first: object
) -> HttpResponse | Refusal | None:
    """A redirect once it is done, or what the page has to show. `first` leads the arguments."""
    if request.method != "POST":
        return None
    with attempt() as outcome:
        if (action := actions.get(request.POST.get("action", ""))) is None:
            raise unknown_action()
        if action.confirmed:
            require_confirmation(request)
        sent = request.POST.copy()
        sent.update(request.FILES)  # type: ignore[arg-type]
        given = validated(action.fields, sent) | (
            validated(Chosen, sent) if action.on_a_row else {}
        )
        result = action.run(*first, **given)
        if action.done:
            messages.success(request, action.done)
        return redirect(action.then(result) if action.then else request.get_full_path())
    return outcome.refusal
