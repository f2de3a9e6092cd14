"""A round's boards and awards. They need no token."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from competition.models import MadeBy, Split
from competition.selectors.teams import team_of
from leaderboard.selectors.boards import Board, visible_board
from perilune import downloads, outputs, shapes
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.schema import CSV, operation

_BOARD = OpenApiParameter(
    "board", enum=Split.values, default=Split.PUBLIC, description="Private is a 403 until final."
)
_FILTERS = [
    _BOARD,
    OpenApiParameter("search", description="Part of a team's name. Ranks stay as they are."),
    OpenApiParameter(
        "made_by", enum=MadeBy.values, description="Ranks only entries made this way."
    ),
]


class _Published(Endpoint):
    permission_classes = [AllowAny]
    for_agents = ("get",)

    def board(self) -> Board:
        query = self.request.query_params
        name = query.get("board", Split.PUBLIC)
        return visible_board(
            self.request.user, self.round, name, query.get("made_by", ""), query.get("search", "")
        )


class Leaderboard(_Published):
    @operation("read_leaderboard", shapes.Board, parameters=_FILTERS)
    def get(self, request: Request, slug: str) -> Response:
        """Read a leaderboard"""
        board, team = self.board(), team_of(request.user, self.round)
        own = board.row_of(team) if team else None
        return paged(
            request,
            board,
            outputs.board_row,
            board=board.split,
            baselines=outputs.baselines(board),
            own=outputs.board_row(own) if own else None,
        )


class LeaderboardFile(_Published):
    @operation("download_leaderboard", CSV, parameters=_FILTERS)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Download a whole leaderboard"""
        return downloads.board_csv(self.board())


class History(_Published):
    @operation("read_history", shapes.Page[shapes.Lead], parameters=[_BOARD])
    def get(self, request: Request, slug: str) -> Response:
        """List the best score over time"""
        return paged(request, self.board().history(), outputs.lead)


class Awards(_Published):
    @operation("list_awards", shapes.Page[shapes.Award])
    def get(self, request: Request, slug: str) -> Response:
        """List the awards of a final round"""
        return paged(request, self.round.awards.select_related("team"), outputs.award)
