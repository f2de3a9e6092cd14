"""Awards from provisional to paid, appeals, and the ledger."""

from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.selectors.prizes import (
    rounds_with_prizes,
    totals_by_currency,
    visible_appeals,
    visible_award,
)
from perilune import outputs as entrant_outputs
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.console import inputs, outputs, shapes
from perilune.flows import awards
from perilune.shapes import Award, Page

STEP_SUMMARIES = {
    "offer": "Offer a provisional award to its team, once the appeals are over (organizers)",
    "accept": "Accept your team's award",
    "decline": "Decline an award (its team or an organizer). The teams below move up",
    "write-up": "Send the write-up of your team's method",
    "shares": "Propose how your team splits its award, or agree by sending the same amounts",
    "extend": "Set a new deadline for the team's reply or documents (organizers)",
    "forfeit": "Pass an award on after a missed deadline (organizers)",
    "verify": "Confirm the winner's write-up and eligibility (organizers)",
    "pay": "Record that an award has been paid (organizers)",
}


class OneAward(Endpoint):
    @operation("read_award", shapes.Claim)
    def get(self, request: Request, award_id: int) -> Response:
        """Read an award with its deadline, shares and steps (its team or an organizer)"""
        return Response(outputs.claim(visible_award(self.user, award_id)))


def step_endpoint(step: str) -> type[Endpoint]:
    fields = inputs.STEP_FIELDS.get(step)

    def post(self: Endpoint, request: Request, award_id: int) -> Response:
        given = parsed(fields or inputs.Nothing, request)
        return Response(outputs.claim(awards.take_step(self.user, award_id, step, **given)))

    post.__doc__ = STEP_SUMMARIES[step]
    name = f"{step.replace('-', '_')}_award"
    return type(name, (Endpoint,), {"post": operation(name, shapes.Claim, body=fields)(post)})


class Conflicts(Endpoint):
    @operation("resolve_conflict", Page[Award], body=inputs.Resolving)
    def post(self, request: Request, slug: str) -> Response:
        """Decide about paid awards that the ranking no longer supports (organizers)"""
        awards.resolve_conflict(self.user, self.round, **parsed(inputs.Resolving, request))
        return paged(request, self.round.awards.select_related("team"), entrant_outputs.award)


class Carry(Endpoint):
    @operation("carry_prize", shapes.RoundTotals, body=inputs.Carrying)
    def post(self, request: Request, slug: str) -> Response:
        """Add a prize that nobody earned to another round's first prize (organizers)"""
        awards.carry_prize(self.user, self.round, **parsed(inputs.Carrying, request))
        return Response(outputs.round_totals(self.round))


class Appeals(Endpoint):
    @operation("list_appeals", Page[shapes.Appeal])
    def get(self, request: Request, slug: str) -> Response:
        """List your team's appeals. Organizers see all"""
        return paged(request, visible_appeals(self.user, self.round), outputs.appeal)

    @operation("appeal", shapes.Appeal, status=[201], body=inputs.Appealing)
    def post(self, request: Request, slug: str) -> Response:
        """Appeal against the results, while the awards are provisional"""
        made = awards.appeal(self.user, self.round, **parsed(inputs.Appealing, request))
        return Response(outputs.appeal(made), status=201)


class OneAppeal(Endpoint):
    @operation("answer_appeal", shapes.Appeal, body=inputs.AnsweringAppeal)
    def put(self, request: Request, slug: str, appeal_id: int) -> Response:
        """Answer an appeal (organizers). Upholding it changes no score by itself"""
        body = parsed(inputs.AnsweringAppeal, request)
        return Response(
            outputs.appeal(awards.answer_appeal(self.user, self.round, appeal_id, **body))
        )


class Ledger(Endpoint):
    permission_classes = [AllowAny]

    @operation("read_ledger", shapes.Ledger)
    def get(self, request: Request) -> Response:
        """Read what is promised, owed and paid, for each round and in all"""
        rounds = list(rounds_with_prizes())
        totals = list(map(outputs.totals, totals_by_currency(rounds)))
        return paged(request, rounds, outputs.round_totals, totals=totals)
