from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from competition.models import MadeBy, Split
from competition.selectors.rounds import Viewer
from competition.selectors.teams import team_of
from judging.models import Grading
from judging.selectors.queue import pending
from judging.selectors.versions import told, visible_version
from leaderboard.selectors.boards import (
    Board,
    Row,
    current_split,
    sees_private_scores,
)
from leaderboard.selectors.prizes import Prize, prize_table
from leaderboard.selectors.uncertainty import visible_error_bars
from perilune import downloads
from perilune.flows import looking
from perilune.paging import PAGE_SIZE, requested_page
from perilune.web.plots import progress_plot
from perilune.web.views.common import is_refresh, live, round_page, shown_round, viewer


@require_safe
@live
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    board = _requested_board(request, slug)
    round, rows = board.round, requested_page(request, board)
    prizes = prize_table(round)
    bars = visible_error_bars(viewer(request, round), board, list(rows))
    marked = [_marked(row, board, prizes) | {"sure": bars.get(row.team_id)} for row in rows]
    baselines: list[dict[str, Any]] = [
        {"name": one.name, "result": one.result} for one in board.baselines
    ]
    team = team_of(request.user, round)
    own_row = board.row_of(team) if team else None
    return round_page(
        request,
        round,
        "_board.html" if is_refresh(request) else "leaderboard.html",
        board=board,
        page=rows,
        bars=bool(bars),
        # A baseline stands above the teams that only equal it.
        lines=sorted([*baselines, *marked], key=lambda line: -line["result"].points),
        own_row=own_row,
        own_page=own_row and (own_row.rank - 1) // PAGE_SIZE + 1,
        prizes=prizes,
        plot=progress_plot(board) if board.split == Split.PUBLIC else None,
        ways=MadeBy.choices,
        moves=any(row.public_rank for row in rows),
        sees_private=sees_private_scores(viewer(request, round), round),
        judging=not board.frozen and pending(round).filter(split=board.split).exists(),
    )


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponse:
    return downloads.board_csv(_requested_board(request, slug))


@require_safe
def rankings(request: HttpRequest, slug: str, version: int) -> HttpResponse:
    round = shown_round(request, slug)
    grading = visible_version(viewer(request, round), round, version)
    moves = shown_moves(request, viewer(request, round), grading)
    return round_page(request, round, "rankings.html", grading=grading, told=told(grading), **moves)


def shown_moves(request: HttpRequest, who: Viewer, grading: Grading) -> dict[str, Any]:
    split = request.GET.get("board", current_split(grading.round))
    moves = looking.moves(who, grading, split)
    return {
        "split": split,
        "page": requested_page(request, moves),
        "moved": sum(move.places != 0 for move in moves),
        "sees_private": grading.round.finals_fixed and sees_private_scores(who, grading.round),
    }


def _requested_board(request: HttpRequest, slug: str) -> Board:
    round, query = shown_round(request, slug), request.GET
    name = query.get("board", current_split(round))
    return looking.board(
        viewer(request, round), round, name, query.get("made_by", ""), query.get("search", "")
    )


def _marked(row: Row, board: Board, prizes: list[Prize]) -> dict[str, Any]:
    """A prize that the team has won or, before the results, the prize place that it holds."""
    line = {"row": row, "result": row.result}
    if board.round.over:
        won = [prize for prize in prizes if prize.award and prize.award.team_id == row.team_id]
        return line | {"won": won[0] if won and board.split == Split.PRIVATE else None}
    earns = row.result.points >= (board.prize_points or 0)
    return line | {"prize_place": earns and row.rank <= len(prizes) and not board.made_by}
