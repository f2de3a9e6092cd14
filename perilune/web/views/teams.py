"""Joining a round, and the team's own page."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from accounts.models import User
from competition.models import Round, State
from competition.selectors.rounds import current_terms, visible_round
from competition.selectors.teams import (
    has_accepted_terms,
    invitations_to,
    members,
    merges_of,
    team_of,
)
from competition.services.teaming_up import drop_invitation, drop_merge
from competition.services.teams import MAX_TEAM_NAME, join_round, leave_team, rename_team
from perilune.flows import teams
from perilune.web.views.common import (
    attempt,
    chosen_id,
    cleaned,
    require_confirmation,
    round_page,
    shown_round,
    signed_in,
    takes_forms,
    typed,
    unknown_action,
)


class Joining(forms.Form):
    team = forms.CharField(required=False)
    accept_terms = forms.BooleanField(required=False)
    terms_version = forms.IntegerField()


@takes_forms
@signed_in
def join(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    round = shown_round(request, slug)
    if (joined := team_of(user, round)) and has_accepted_terms(user, round):
        return redirect("submit", slug)
    with attempt() as outcome:
        if "id" in request.POST:
            drop_invitation(round, user, chosen_id(request))
            return redirect("join", slug)
        if request.method == "POST":
            form = cleaned(Joining, request)
            team, _ = join_round(round=round, user=user, name=form.pop("team"), **form)
            welcome = f"You are in the team {team.name}. Good luck!"
            messages.success(request, "You have accepted the new terms." if joined else welcome)
            return redirect("submit", slug)
    invitations = list(invitations_to(user, round))
    suggested = invitations[0].team.name if invitations else user.username[:MAX_TEAM_NAME]
    return round_page(
        request,
        round,
        "join.html",
        refusal=outcome.refusal,
        terms=current_terms(round),
        max_name=MAX_TEAM_NAME,
        invitations=invitations,
        name=request.POST.get("team", suggested),
    )


@takes_forms
@signed_in
def team_page(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    round = visible_round(user, slug)
    if (team := team_of(user, round)) is None:
        return redirect("join", slug)
    with attempt() as outcome:
        if request.method == "POST":
            messages.success(request, _act(request, user, round))
            return redirect("team", slug)
    return round_page(
        request,
        round,
        "team.html",
        refusal=outcome.refusal,
        members=members(team),
        invitations=team.invitations.select_related("user"),
        merges=merges_of(team),
        may_grow=round.state == State.OPEN and timezone.now() < round.merges_end,
    )


def _act(request: HttpRequest, user: User, round: Round) -> str:
    match request.POST.get("action"):
        case "rename":
            return f"Your team is now {rename_team(round, user, typed(request, 'name')).name}."
        case "invite":
            guest = teams.invite(round, user, typed(request, "username")).user
            return f"{guest.username} is invited, and will see that on joining this round."
        case "uninvite":
            drop_invitation(round, user, chosen_id(request))
            return "The invitation is withdrawn."
        case "propose":
            target = teams.propose_merge(round, user, typed(request, "other")).target
            return f"{target.name} can now accept the merge on its team page."
        case "drop":
            drop_merge(round, user, chosen_id(request))
            return "The proposal is gone."
        case "merge":
            require_confirmation(request)
            kept = teams.accept_merge(round, user, chosen_id(request))
            return f"Your teams have merged into {kept.name}. Check your final picks."
        case "leave":
            leave_team(round, user)
            return "You have left the team."
    raise unknown_action()
