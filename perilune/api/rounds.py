"""Rounds, and what organizers do to them."""

from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from competition.selectors.rounds import require_round_maker, visible_round, visible_rounds
from judging.selectors.status import visible_status
from perilune.api import inputs, outputs
from perilune.api.auth import caller
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.flows import rounds


class Rounds(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    def get(self, request: Request) -> Response:
        found = visible_rounds(request.user)
        return paged(request, found, lambda page: [outputs.round_summary(one) for one in page])

    def post(self, request: Request) -> Response:
        require_round_maker(caller(request))  # Before 200 MB are read for nothing.
        bundle = parsed(inputs.BundleUpload, request)["bundle"]
        round = rounds.upload_round(caller(request), bundle.file, bundle.name)
        return Response(outputs.round_detail(request.user, round), status=201)


class OneRound(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    def get(self, request: Request, slug: str) -> Response:
        return Response(outputs.round_detail(request.user, visible_round(request.user, slug)))

    def delete(self, request: Request, slug: str) -> Response:
        rounds.delete_draft(caller(request), visible_round(request.user, slug))
        return Response(status=204)


class Open(APIView):
    def post(self, request: Request, slug: str) -> Response:
        round = visible_round(request.user, slug)
        round = rounds.open_round(caller(request), round, **parsed(inputs.Opening, request))
        status = 200 if round.published else 202
        return Response(outputs.round_detail(request.user, round), status=status)


class Close(APIView):
    def post(self, request: Request, slug: str) -> Response:
        round = rounds.close_round(caller(request), visible_round(request.user, slug))
        return Response(outputs.round_detail(request.user, round))


class Finalize(APIView):
    def post(self, request: Request, slug: str) -> Response:
        round = rounds.finalize_round(caller(request), visible_round(request.user, slug))
        return Response(outputs.round_detail(request.user, round))


class Judging(APIView):
    def get(self, request: Request, slug: str) -> Response:
        round = visible_round(request.user, slug)
        return Response(outputs.judging(visible_status(request.user, round)))


class Budget(APIView):
    def put(self, request: Request, slug: str) -> Response:
        round = visible_round(request.user, slug)
        rounds.change_budget(caller(request), round, **parsed(inputs.Budget, request))
        return Response(outputs.judging(visible_status(request.user, round)))
