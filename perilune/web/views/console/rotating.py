"""New versions, and what to do about a leak."""

from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import User
from competition.models import Round
from competition.selectors.rounds import live_copies
from competition.selectors.test_sets import exposed_copies
from judging.models import Grading, Scope, Stage
from judging.selectors import versions as selectors
from judging.selectors.gradings import candidate_grading
from judging.selectors.status import check_estimate, priced
from kinds.problems import Problem
from leaderboard.selectors.entries import rescoring_estimates
from perilune.console import inputs
from perilune.flows import leaks, versions
from perilune.web.views.acting import Action
from perilune.web.views.boards import shown_moves
from perilune.web.views.common import is_refresh
from perilune.web.views.console.frame import console_page, page_of


def version_address(grading: Grading) -> str:
    return reverse("console-version", args=[grading.round.slug, grading.version])


@console_page(
    "versions.html",
    {"start": Action(versions.start_version, inputs.Rotating, then=version_address)},
)
def versions_page(request: HttpRequest, user: User, round: Round) -> dict[str, Any]:
    return {
        "versions": [
            (one, selectors.state_of(one), selectors.told(one)) for one in selectors.versions(round)
        ],
        "judges": [
            ("", "Keep the judge"),
            *((name, f"{name} ({one.model})") for name, one in settings.JUDGES.items()),
        ],
        "scopes": Scope.choices,
        "estimates": [check_estimate(round), *rescoring_estimates(round).values()],
        "calls_left": max(round.spend.budget - round.spend.calls, 0),
    }


def _version_actions(request: HttpRequest, version: int) -> dict[str, Action]:
    apply, discard, restore = (
        partial(flow, version=version)
        for flow in (versions.apply_version, versions.discard_version, versions.restore_version)
    )
    return {
        "apply": Action(apply, inputs.Applying, "The boards have switched, and entrants are told."),
        "discard": Action(discard, done="The version is discarded."),
        "restore": Action(restore, inputs.Restoring, then=version_address),
    }


@console_page("version.html", _version_actions, part="_rescoring.html")
def version_page(request: HttpRequest, user: User, round: Round, version: int) -> dict[str, Any]:
    grading = selectors.visible_version(user, round, version)
    rescoring = selectors.rescoring_of(grading)
    shown = {
        "grading": grading,
        "rescoring": rescoring,
        "stage": f"{rescoring.state}-{grading.stage}",
        "preparing": grading.stage in (Stage.CHECKING, Stage.QUEUEING),
        "estimate": grading.calls is not None
        and priced("", grading.calls, round, grading.judge.name),
        "problems": [Problem(**problem) for problem in grading.problems],
        "scopes": Scope.choices,
    }
    compared = rescoring.state == "ready" or grading.replaced_id
    return shown | (
        shown_moves(request, user, grading) if compared and not is_refresh(request) else {}
    )


def _after_a_leak(round: Round) -> str:
    candidate = candidate_grading(round)
    return version_address(candidate) if candidate else page_of("console-leak")(round)


_LEAK = {
    "pause": Action(
        leaks.pause_entries, inputs.Reason, "Entries are paused, and entrants are told."
    ),
    "resume": Action(leaks.resume_entries, done="Entries are taken again."),
    "leak": Action(
        leaks.record_leak,
        inputs.Leaking,
        "The leak is recorded.",
        confirmed=True,
        then=_after_a_leak,
    ),
    "cutoff": Action(leaks.set_cutoff, inputs.CuttingOffAt, "The boards are recounted."),
    "uncut": Action(
        partial(leaks.set_cutoff, before=None), inputs.Reason, "All entries count again."
    ),
    "void": Action(
        leaks.void_round,
        inputs.Voiding,
        "The round is void. This is its successor: give it new copies and dates, then open it.",
        confirmed=True,
        then=page_of("console-settings"),
    ),
}


@console_page("leak.html", _LEAK)
def leak(request: HttpRequest, user: User, round: Round) -> dict[str, Any]:
    exposed = exposed_copies(round, copies := live_copies(round))
    return {
        "copies": [(name, exposed.get(name)) for name in copies.values_list("name", flat=True)],
        "ticked": request.POST.getlist("copies"),
    }
