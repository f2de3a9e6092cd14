"""The home page, which is the register of benchmarks, and proposals for it."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import User
from competition.models import Repute, State
from competition.models.rounds import PUBLISHED
from competition.selectors.benchmarks import keeps, listed_benchmarks, visible_proposals
from competition.selectors.rounds import visible_rounds
from competition.services.benchmarks import edit_benchmark
from leaderboard.selectors.register import listing, listing_of, with_rounds, with_teams_and_awards
from perilune.console import inputs
from perilune.flows import benchmarks
from perilune.paging import requested_page
from perilune.web.views.acting import Action, act
from perilune.web.views.common import page, signed_in, takes_forms

_EDIT = {"edit": Action(edit_benchmark, inputs.EditingBenchmark, "The benchmark is saved.")}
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
    found = listing_of(benchmark)
    keeper = keeps(request.user, found.benchmark)
    outcome = act(request, _EDIT, request.user, found.benchmark) if keeper else None
    if isinstance(outcome, HttpResponse):
        return outcome
    standings = [("", "Follows from its rounds"), *Repute.choices]
    return page(
        request, "benchmark.html", outcome, listing=found, keeper=keeper, standings=standings
    )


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
