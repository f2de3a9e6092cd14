"""A team's own submissions: their progress, their results and its final picks."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from competition.models import Final, Split, State, Team
from competition.selectors.rounds import visible_round
from competition.selectors.teams import (
    listed_submissions,
    required_team,
    team_of,
    visible_submission,
)
from competition.services.finals import pick_finals
from leaderboard.selectors.boards import Board
from leaderboard.selectors.entries import finals_as_they_stand, statuses
from perilune.bodies import arrival
from perilune.paging import requested_page
from perilune.web.views.common import attempt, is_refresh, live, round_page, signed_in


@require_safe
@live
@signed_in
def submissions(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    round = visible_round(user, slug)
    if (team := team_of(user, round)) is None:
        return redirect("join", slug)
    page = requested_page(request, listed_submissions(team))
    entries = statuses(user, round, page)
    board = Board(round, Split.PRIVATE if round.state == State.FINAL else Split.PUBLIC)
    return round_page(
        request,
        round,
        "_submissions.html" if is_refresh(request) else "submissions.html",
        page=page,
        entries=entries,
        unscored=any(entry.progress.state != "scored" for entry in entries),
        finals=_final_ids(team),
        board=board,
        own_row=board.row_of(team),
    )


@require_safe
@signed_in
def submission(request: HttpRequest, user: User, submission_id: UUID) -> HttpResponse:
    found = visible_submission(user, submission_id)
    [entry] = statuses(user, found.team.round, [found])
    return round_page(request, found.team.round, "submission.html", entry=entry)


@require_POST
@signed_in
def pick(request: HttpRequest, user: User, submission_id: UUID) -> HttpResponse:
    round = visible_submission(user, submission_id).team.round
    team = required_team(user, round)
    others = team.submissions.filter(final=Final.PICKED).exclude(pk=submission_id)
    picks = list(others.values_list("pk", flat=True))
    if "picked" in request.POST:
        picks.append(submission_id)
    with attempt() as outcome:
        pick_finals(team, picks, arrival(request))
    if refusal := outcome.refusal:
        messages.error(
            request, refusal.problems[0].message if refusal.problems else refusal.message
        )
    return redirect("submissions", round.slug)


def _final_ids(team: Team) -> set[UUID]:
    if team.round.finals_fixed:
        return set(team.submissions.exclude(final=Final.NO).values_list("pk", flat=True))
    standing = finals_as_they_stand(team.round, team.submissions.all())
    return {final.id for finals in standing for final in finals}
