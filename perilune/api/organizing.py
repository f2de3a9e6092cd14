"""What organizers do to a round of theirs."""

from rest_framework.request import Request
from rest_framework.response import Response

from judging.selectors.status import visible_status
from perilune import outputs, shapes
from perilune.api import inputs
from perilune.api.endpoint import Endpoint
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.flows import rounds


class Open(Endpoint):
    @operation("open_round", shapes.Round, status=[202, 200], body=inputs.Opening)
    def post(self, request: Request, slug: str) -> Response:
        """Check a draft and publish it

        Its state is `checking`, and then `open`, or `draft` again with `problems`.
        """
        round = rounds.open_round(self.user, self.round, **parsed(inputs.Opening, request))
        return Response(
            outputs.round_detail(self.user, round), status=200 if round.published else 202
        )


class Close(Endpoint):
    @operation("close_round", shapes.Round)
    def post(self, request: Request, slug: str) -> Response:
        """Close a round now"""
        return Response(outputs.round_detail(self.user, rounds.close_round(self.user, self.round)))


class Finalize(Endpoint):
    @operation("finalize_round", shapes.Round)
    def post(self, request: Request, slug: str) -> Response:
        """Publish the private board and create the awards

        A 409 until every final is judged.
        """
        return Response(
            outputs.round_detail(self.user, rounds.finalize_round(self.user, self.round))
        )


class Judging(Endpoint):
    @operation("read_judging", shapes.Judging)
    def get(self, request: Request, slug: str) -> Response:
        """Read the judge's health, the queue, the spend and any alerts"""
        return Response(outputs.judging(visible_status(self.user, self.round)))


class Budget(Endpoint):
    @operation("set_budget", shapes.Judging, body=inputs.Budgeting)
    def put(self, request: Request, slug: str) -> Response:
        """Set the round's budget of judge calls"""
        rounds.change_budget(self.user, self.round, **parsed(inputs.Budgeting, request))
        return Response(outputs.judging(visible_status(self.user, self.round)))


class Organizers(Endpoint):
    @operation("add_organizer", shapes.Organizers, body=inputs.Username)
    def post(self, request: Request, slug: str) -> Response:
        """Let another organizer run this round too"""
        rounds.add_organizer(self.user, self.round, **parsed(inputs.Username, request))
        return Response(
            {"organizers": list(self.round.roles.values_list("user__username", flat=True))}
        )
