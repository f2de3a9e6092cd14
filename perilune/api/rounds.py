"""Finding a round and reading about it."""

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.rounds import require_round_maker, visible_rounds
from perilune import downloads, outputs, shapes
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import CSV, operation
from perilune.console import inputs
from perilune.flows import rounds, weights


class Rounds(Endpoint):
    permission_classes = [IsAuthenticatedOrReadOnly]
    for_agents = ("get",)

    @operation("list_rounds", shapes.Page[shapes.RoundSummary])
    def get(self, request: Request) -> Response:
        """List the rounds"""
        found = visible_rounds(request.user)
        if self.token_round:
            found = found.filter(slug=self.token_round)
        return paged(request, found, outputs.round_summary)

    @operation(
        "create_round",
        shapes.Round,
        status=[201],
        body={"multipart/form-data": inputs.BundleUpload},
    )
    def post(self, request: Request) -> Response:
        """Make a draft from a bundle (organizers)"""
        require_round_maker(self.user)  # Before 200 MB are read for nothing.
        bundle = parsed(inputs.BundleUpload, request)["bundle"]
        return self.round_answer(rounds.upload_round(self.user, bundle), 201)


class OneRound(Endpoint):
    permission_classes = [IsAuthenticatedOrReadOnly]
    for_agents = ("get",)

    @operation("read_round", shapes.Round)
    def get(self, request: Request, slug: str) -> Response:
        """Read a round: its copies, weight files, limits, judge and terms"""
        return self.round_answer(self.round)

    @operation("delete_draft")
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a draft (owners)"""
        rounds.delete_draft(self.user, self.round)
        return Response(status=204)


class SampleFile(Endpoint):
    permission_classes = [AllowAny]
    for_agents = ("get",)

    @operation("download_sample", CSV)
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Download a submission that says "no rule" for every copy"""
        return downloads.sample_csv(self.round)


class Weights(Endpoint):
    for_agents = ("get",)

    @operation(
        "sign_weight_file",
        shapes.WeightFile,
        parameters=[OpenApiParameter("url", required=True, description="As the round lists it.")],
    )
    def get(self, request: Request, slug: str) -> Response:
        """Get an address for a weight file that is listed as store://

        For those who have joined the round. The address works for ten minutes, with no token.
        """
        file = weights.signed(self.user, self.round, request.query_params.get("url", ""))
        return Response(file, headers={"Cache-Control": "no-store"})
