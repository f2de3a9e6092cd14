"""The home page, which is the register of benchmarks, and proposals for it."""

from functools import partial

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import User
from competition.models import Benchmark, Repute, State
from competition.models.rounds import PUBLISHED
from competition.selectors.benchmarks import keeps, listed_benchmarks, visible_proposals
from competition.selectors.rounds import visible_rounds
from competition.services.benchmarks import edit_benchmark
from kinds.problems import BadInput, Problem
from leaderboard.selectors.forecasts import follows, watch_of
from leaderboard.selectors.register import listing, listing_of, with_rounds, with_teams_and_awards
from leaderboard.services.forecasts import forecast
from leaderboard.services.thresholds import add_threshold, remove_threshold, set_following
from perilune.console import inputs
from perilune.flows import benchmarks
from perilune.paging import requested_page
from perilune.web.time_plots import forecast_plot, threshold_plot
from perilune.web.views.acting import Action, act
from perilune.web.views.common import page, signed_in, takes_forms

_KEEPING = {
    "edit": Action(edit_benchmark, inputs.EditingBenchmark, "The benchmark is saved."),
    "threshold": Action(add_threshold, inputs.SettingThreshold, "The threshold is set."),
    "remove": Action(remove_threshold, done="The threshold is removed.", on_a_row=True),
}
_FOLLOWING = {
    "follow": Action(partial(set_following, following=True), done="You follow this benchmark."),
    "unfollow": Action(partial(set_following, following=False), done="You no longer follow it."),
}
_PROPOSALS = {
    "propose": Action(
        benchmarks.propose, inputs.Proposing, "Your proposal is sent to the site's admins."
    ),
    "decide": Action(benchmarks.decide, inputs.Deciding, "Your decision is sent.", on_a_row=True),
}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    shown = requested_page(request, with_rounds(listed_benchmarks()))
    listings = sorted(map(listing, shown), key=lambda one: all(round.over for round in one.rounds))
    rounds = (round for one in listings for round in one.rounds)
    drafts = visible_rounds(request.user).exclude(stored_state__in=PUBLISHED)
    return page(
        request,
        "home.html",
        page=shown,
        listings=listings,
        open_round=next((round for round in rounds if round.state == State.OPEN), None),
        drafts=with_teams_and_awards(drafts) if request.user.is_authenticated else [],
    )


@takes_forms
def benchmark_page(request: HttpRequest, benchmark: str) -> HttpResponse:
    found, user, refusal = listing_of(benchmark), request.user, None
    if request.method == "POST":
        if not user.is_authenticated:
            return redirect_to_login(request.path)
        actions = _KEEPING | _FOLLOWING | {"forecast": _forecasting(request)}
        if isinstance(outcome := act(request, actions, user, found.benchmark), HttpResponse):
            return outcome
        refusal = outcome
    watches = [watch_of(user, one) for one in found.benchmark.thresholds.all()]
    return page(
        request,
        "benchmark.html",
        refusal,
        listing=found,
        keeper=keeps(user, found.benchmark),
        standings=[("", "Follows from its rounds"), *Repute.choices],
        following=follows(user, found.benchmark),
        watches=[(one, threshold_plot(one.threshold), forecast_plot(one)) for one in watches],
    )


def _forecasting(request: HttpRequest) -> Action:
    given = [
        {"date": name.removeprefix("by-"), "probability": text}
        for name, text in request.POST.items()
        if name.startswith("by-") and str(text).strip()
    ]

    def save(user: User, benchmark: Benchmark, id: int) -> None:
        try:
            forecast(user, benchmark, id, given)
        except BadInput as refused:  # The form has a field for each row.
            fields = {row: f"by-{one['date']}" for row, one in enumerate(given, start=1)}
            placed = (
                Problem(field=fields.get(one.row or 0), message=one.message)
                for one in refused.problems
            )
            raise BadInput(*placed) from None

    return Action(save, done="Your forecast is saved.", on_a_row=True)


@takes_forms
@signed_in
def proposals(request: HttpRequest, user: User) -> HttpResponse:
    if isinstance(outcome := act(request, _PROPOSALS, user), HttpResponse):
        return outcome
    return page(
        request,
        "proposals.html",
        outcome,
        page=requested_page(request, visible_proposals(user)),
        decisions=[("true", "Approve it"), ("false", "Reject it")],
    )
