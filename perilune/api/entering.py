"""What an entrant does: join, submit, follow the judging and pick finals."""

import re
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from competition.entries import entry_from_file, entry_from_records
from competition.models import Round, Submission
from competition.selectors.rounds import copy_names, visible_round
from competition.selectors.teams import listed_submissions, required_team, visible_submission
from competition.services.finals import pick_finals
from competition.services.teams import join_round
from kinds.problems import BadInput, Problem
from leaderboard.selectors.entries import statuses
from perilune.api import inputs, outputs
from perilune.api.auth import caller
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.bodies import arrival
from perilune.flows.submitting import submit


class Join(APIView):
    def post(self, request: Request, slug: str) -> Response:
        round = visible_round(request.user, slug)
        body = parsed(inputs.Joining, request)
        team, new = join_round(round=round, user=caller(request), name=body.pop("team"), **body)
        return Response({"team": team.name} | outputs.team(team), status=201 if new else 200)


class Submissions(APIView):
    def get(self, request: Request, slug: str) -> Response:
        team = required_team(request.user, visible_round(request.user, slug))
        return paged(
            request, listed_submissions(team), lambda page: _shown(request, team.round, page)
        )

    def post(self, request: Request, slug: str) -> Response:
        round = visible_round(request.user, slug)
        team = required_team(request.user, round)
        body = parsed(inputs.Entering, request)
        message, copies = body["message"] or "", copy_names(round)
        if file := body.get("file"):
            entry = entry_from_file(file.file, file.name, message, copies)
        else:
            entry = entry_from_records(body["answers"], message, copies)
        submission = submit(
            team=team,
            author=caller(request),
            entry=entry,
            arrived=arrival(request),
            idempotency_key=_idempotency_key(request),
        )
        return Response(_shown(request, round, [submission])[0], status=202)


class OneSubmission(APIView):
    def get(self, request: Request, submission_id: UUID) -> Response:
        submission = visible_submission(caller(request), submission_id)
        [shown] = _shown(request, submission.team.round, [submission])
        return Response(shown | {"answers": submission.answers})


class Finals(APIView):
    def put(self, request: Request, slug: str) -> Response:
        team = required_team(request.user, visible_round(request.user, slug))
        picks = parsed(inputs.Picking, request)["submissions"]
        pick_finals(team, picks, arrival(request))
        return Response({"submissions": picks})


def _shown(request: Request, round: Round, submissions: list[Submission]) -> list[outputs.Json]:
    return [outputs.submission(status) for status in statuses(request.user, round, submissions)]


def _idempotency_key(request: Request) -> str:
    key = request.headers.get("Idempotency-Key", "")
    if not re.fullmatch(r"[ -~]{0,255}", key):
        message = "Use up to 255 printable ASCII characters."
        raise BadInput(Problem(field="Idempotency-Key", message=message))
    return key
