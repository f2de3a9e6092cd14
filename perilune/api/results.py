"""A round's boards and awards. They need no token."""

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from competition.models import MadeBy, Split
from competition.selectors.teams import team_of
from judging.selectors.versions import visible_version
from leaderboard.selectors.boards import Board, Row
from leaderboard.selectors.uncertainty import visible_error_bars
from perilune import downloads, outputs, shapes
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged, paged_together
from perilune.api.schema import CSV, ZIP, operation
from perilune.console import outputs as console_outputs
from perilune.console import trust_outputs, trust_shapes
from perilune.console.shapes import Move
from perilune.flows import looking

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
        return looking.board(
            self.request.user, self.round, name, query.get("made_by", ""), query.get("search", "")
        )


class Leaderboard(_Published):
    @operation("read_leaderboard", shapes.Board, parameters=_FILTERS)
    def get(self, request: Request, slug: str) -> Response:
        """Read a leaderboard"""
        board, team = self.board(), team_of(request.user, self.round)
        own = board.row_of(team) if team else None

        def shown(rows: list[Row]) -> list[shapes.BoardRow]:
            bars = visible_error_bars(request.user, board, rows)
            return [outputs.board_row(row, bars.get(row.team_id)) for row in rows]

        return paged_together(
            request,
            board,
            shown,
            board=board.split,
            version=board.version,
            frozen_at=outputs.time(self.round.freeze) if board.frozen else None,
            baselines=outputs.baselines(board),
            own=shown([own])[0] if own else None,
        )


class LeaderboardFile(_Published):
    @operation("download_leaderboard", CSV, parameters=_FILTERS)
    def get(self, request: Request, slug: str) -> HttpResponseBase:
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
        """List the awards of a final round

        Those that have ended stay in the list, as declined, forfeited, disqualified or superseded.
        """
        return paged(request, self.round.awards.select_related("team"), outputs.award)


class Moves(_Published):
    @operation("list_moves", shapes.Page[Move], parameters=[_BOARD])
    def get(self, request: Request, slug: str, version: int) -> Response:
        """Compare the ranks under a version with those before it

        For organizers, and for everyone if it was applied after the close.
        """
        grading = visible_version(request.user, self.round, version)
        found = looking.moves(
            request.user, grading, request.query_params.get("board", Split.PUBLIC)
        )
        return paged(request, found, console_outputs.move)


class Archive(_Published):
    @operation("download_archive", ZIP)
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Download a revealed round's test set, salt and verdicts, for `perilune verify`"""
        return downloads.archive_zip(self.round)


class RoundReport(_Published):
    @operation("read_report", trust_shapes.Report)
    def get(self, request: Request, slug: str) -> Response:
        """Read a final round's report: did the benchmark hold, and on what evidence?"""
        return Response(trust_outputs.report(looking.report(request.user, self.round)))
