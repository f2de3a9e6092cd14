"""An organizer's pages: upload a round, move it through its life, and watch its judging."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import User
from competition.models import Round
from competition.round_file import MAX_BUDGET
from competition.selectors.rounds import require_round_maker, visible_round
from competition.services.rounds import MAX_REASON
from judging.selectors.status import visible_status
from kinds.problems import Problem
from perilune.flows import rounds
from perilune.web.views.common import (
    attempt,
    cleaned,
    is_refresh,
    live,
    page,
    require_confirmation,
    round_page,
    signed_in,
    takes_forms,
    typed,
    unknown_action,
)

RECENT_EVENTS = 20


class Upload(forms.Form):
    bundle = forms.FileField()


class Opening(forms.Form):
    override_reason = forms.CharField(required=False, max_length=MAX_REASON)


class Budget(forms.Form):
    calls = forms.IntegerField(min_value=0, max_value=MAX_BUDGET)


@takes_forms
@signed_in
def new_round(request: HttpRequest, user: User) -> HttpResponse:
    require_round_maker(user)
    with attempt() as outcome:
        if request.method == "POST":
            bundle = cleaned(Upload, request)["bundle"]
            round = rounds.upload_round(user, bundle.file, bundle.name)
            messages.success(request, "The round is stored as a draft. Only you can see it.")
            return redirect("manage", round.slug)
    return page(request, "new_round.html", outcome.refusal)


@takes_forms
@live
@signed_in
def manage(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    round = visible_round(user, slug)
    status = visible_status(user, round)
    with attempt() as outcome:
        if request.method == "POST":
            return _act(request, user, round)
    response = round_page(
        request,
        round,
        "_judging.html" if is_refresh(request) else "manage.html",
        refusal=outcome.refusal,
        status=status,
        stage=_stage(round, status.backlog.entries),
        problems=[Problem(**problem) for problem in round.problems],
        organizers=round.roles.values_list("user__username", flat=True),
        events=round.events.select_related("actor")[:RECENT_EVENTS],
    )
    if is_refresh(request) and request.GET.get("stage") != _stage(round, status.backlog.entries):
        response["HX-Refresh"] = "true"  # The next step has changed, and it is outside this part.
    return response


def _stage(round: Round, unscored: int) -> str:
    return (
        "judged" if round.state == "closed" and round.finals_fixed and not unscored else round.state
    )


def _act(request: HttpRequest, user: User, round: Round) -> HttpResponse:
    match request.POST.get("action"):
        case "open":
            rounds.open_round(user, round, **cleaned(Opening, request))
        case "close":
            require_confirmation(request)
            rounds.close_round(user, round)
        case "finalize":
            require_confirmation(request)
            rounds.finalize_round(user, round)
            return redirect("leaderboard", round.slug)
        case "budget":
            rounds.change_budget(user, round, **cleaned(Budget, request))
            messages.success(request, "The budget is changed.")
        case "organizer":
            rounds.add_organizer(user, round, typed(request, "username"))
        case "delete":
            rounds.delete_draft(user, round)
            messages.success(request, "The draft is deleted.")
            return redirect("new-round")
        case _:
            raise unknown_action()
    return redirect("manage", round.slug)
