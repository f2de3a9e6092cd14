"""The next step in a round's life, and how it is going."""

from typing import Any

from django.http import HttpRequest

from accounts.models import User
from competition.models import Round
from competition.selectors.activity import visible_activity, visible_record
from competition.selectors.teams import unverified_finals
from competition.selectors.test_sets import is_model_labelled, live_test_set, spoilt_copies
from judging.selectors.checkups import current_checkup
from judging.selectors.gradings import candidate_grading
from judging.selectors.status import visible_status
from kinds.problems import Problem
from perilune.console import inputs
from perilune.flows import rounds
from perilune.paging import requested_page
from perilune.web.plots import day_bars
from perilune.web.views.acting import Action
from perilune.web.views.common import is_refresh
from perilune.web.views.console.frame import console_page, page_of

_ACTIONS = {
    "open": Action(rounds.open_round, inputs.Opening),
    "check": Action(rounds.check_draft),
    "stop": Action(rounds.stop_checks),
    "close": Action(rounds.close_round, confirmed=True),
    "finalize": Action(rounds.finalize_round, confirmed=True, then=page_of("leaderboard")),
    "budget": Action(rounds.change_budget, inputs.Budgeting, "The budget is changed."),
}


@console_page("dashboard.html", _ACTIONS, part="_judging.html", observers=True)
def dashboard(request: HttpRequest, user: User, round: Round) -> dict[str, Any]:
    status = visible_status(user, round)
    judged = round.state == "closed" and round.finals_fixed and not status.backlog.entries
    shown = {
        "status": status,
        "stage": "judged" if judged else round.state,
        "checkup": current_checkup(round),
    }
    if is_refresh(request):
        return shown
    activity = visible_activity(user, round)
    return shown | {
        "activity": activity,
        "bars": day_bars(activity.by_day),
        "problems": [Problem(**problem) for problem in round.problems],
        "candidate": candidate_grading(round),
        "spoilt": spoilt_copies(round, live_test_set(round)),
        "open_reports": round.exploits.filter(accepted=None).count(),
        "model_labelled": is_model_labelled(live_test_set(round)),
        "unverified": round.scorer.self_reported and unverified_finals(round).count(),
        "open_appeals": round.appeals.filter(answered=None).count(),
        "conflicts": round.awards.filter(conflict__isnull=False).exists(),
    }


@console_page("record.html", observers=True)
def record(request: HttpRequest, user: User, round: Round) -> dict[str, Any]:
    events, only = visible_record(user, round), request.GET.get("only")
    return {
        "page": requested_page(request, events.filter(look=only == "looks") if only else events)
    }
