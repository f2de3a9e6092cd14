"""What anyone may read of a published round: its boards, its awards and a sample entry."""

from django.http import HttpResponse
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from competition.models import Split
from competition.selectors.rounds import visible_round
from leaderboard.selectors.boards import Board, visible_board
from perilune import downloads
from perilune.api import outputs
from perilune.api.paging import paged


class _Published(APIView):
    permission_classes = [AllowAny]


class Leaderboard(_Published):
    def get(self, request: Request, slug: str) -> Response:
        board = _board(request, slug)
        return paged(
            request,
            board,
            lambda rows: [outputs.board_row(row) for row in rows],
            board=board.split,
            baselines=outputs.baselines(board),
        )


class LeaderboardFile(_Published):
    def get(self, request: Request, slug: str) -> HttpResponse:
        return downloads.board_csv(_board(request, slug))


class Awards(_Published):
    def get(self, request: Request, slug: str) -> Response:
        awards = visible_round(request.user, slug).awards.select_related("team")
        return paged(request, awards, lambda page: [outputs.award(award) for award in page])


class SampleFile(_Published):
    def get(self, request: Request, slug: str) -> HttpResponse:
        return downloads.sample_csv(visible_round(request.user, slug))


def _board(request: Request, slug: str) -> Board:
    name = request.query_params.get("board", Split.PUBLIC)
    return visible_board(request.user, visible_round(request.user, slug), name)
