"""Making a round, changing it, previewing it and taking it out again."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.models import User
from competition.bundle import default_terms
from competition.models import Round
from competition.selectors.benchmarks import listed_benchmarks
from competition.selectors.rounds import (
    current_terms,
    require_role,
    require_round_maker,
    settings_of,
    visible_round,
)
from competition.services.editing import editable
from kinds.registry import installed
from perilune.console import exports, inputs
from perilune.flows import rounds
from perilune.web import settings_form
from perilune.web.views.acting import Action, act
from perilune.web.views.common import PREVIEW, page, signed_in, takes_forms
from perilune.web.views.console.frame import console_page, page_of

_STORED = "The round is stored as a draft. Only you can see it."


@takes_forms
@signed_in
def new_round(request: HttpRequest, user: User) -> HttpResponse:
    require_round_maker(user)

    def by_form(bundle: rounds.Uploads) -> Round:
        return rounds.upload_round(user, bundle, settings_form.typed_settings(request.POST))

    def by_bundle(bundle: rounds.Uploads) -> Round:
        return rounds.upload_round(user, bundle)

    actions = {
        name: Action(run, inputs.BundleUpload, _STORED, then=page_of("manage"))
        for name, run in (("upload", by_bundle), ("create", by_form))
    }
    if isinstance(outcome := act(request, actions), HttpResponse):
        return outcome
    first = listed_benchmarks().values_list("slug", flat=True).first()
    blank = settings_form.blank_values(request.POST.get("kind") or request.GET.get("kind", "")) | {
        "terms": default_terms(),
        "benchmark": first,
    }
    return page(
        request, "new_round.html", outcome, kinds=list(installed()), **settings_form.shown(blank)
    )


def _actions(request: HttpRequest) -> dict[str, Action]:
    def save(user: User, round: Round) -> Round:
        return rounds.edit_round(
            user, round, settings_form.changed_settings(request.POST, round.kind)
        )

    here = page_of("console-settings")
    return {
        "save": Action(save, done="The round is saved.", then=here),
        "replace": Action(
            rounds.replace_test_set, inputs.BundleUpload, "The test set is replaced."
        ),
        "clone": Action(
            rounds.clone_round, inputs.Cloning, "This is the clone, a draft.", then=here
        ),
        "delete": Action(
            rounds.delete_draft,
            done="The draft is deleted.",
            confirmed=True,
            then=lambda _: reverse("new-round"),
        ),
    }


@console_page("settings.html", _actions)
def settings_page(request: HttpRequest, user: User, round: Round) -> dict[str, Any]:
    values = settings_of(round, round.spend.budget).model_dump()
    pages = {"overview": round.overview, "terms": current_terms(round).text}
    form = settings_form.shown(values | pages, editable(round))
    # After a refusal, what counts as changed is still measured from the form that was first shown.
    return form | {"was": request.POST.get("was", form["was"])}


@takes_forms
@signed_in
def preview(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    require_role(user, round := visible_round(user, slug))
    if request.method == "POST":
        request.session[PREVIEW] = round.pk
    return redirect("round", slug)


@require_safe
@signed_in
def export(request: HttpRequest, user: User, slug: str, export: str) -> HttpResponseBase:
    return exports.export(user, visible_round(user, slug), export)
