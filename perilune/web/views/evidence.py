"""A round's report, and an entrant's own reports of shortcuts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.models import User
from competition.selectors.rounds import visible_round
from competition.selectors.teams import team_of
from judging.selectors.versions import applied_versions
from leaderboard.selectors.prizes import visible_exploits
from perilune.console import inputs
from perilune.flows import exploits, looking
from perilune.web.plots import score_plot
from perilune.web.views.acting import Action, act
from perilune.web.views.common import round_page, shown_round, signed_in, takes_forms, viewer

_REPORT = {"report": Action(exploits.report_exploit, inputs.Reporting, "Your report is sent.")}


@require_safe
def report(request: HttpRequest, slug: str) -> HttpResponse:
    round = shown_round(request, slug)
    found = looking.report(viewer(request, round), round)
    rotations = applied_versions(round).count() - 1
    plot = score_plot(found) if round.scorer.judged else None
    return round_page(request, round, "report.html", report=found, plot=plot, rotations=rotations)


@takes_forms
@signed_in
def exploits_page(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    round = visible_round(user, slug)
    if team_of(user, round) is None:
        return redirect("join", slug)
    if isinstance(outcome := act(request, _REPORT, user, round), HttpResponse):
        return outcome
    reports = visible_exploits(user, round)
    return round_page(request, round, "exploits.html", refusal=outcome, reports=reports)
