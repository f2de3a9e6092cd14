from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from competition.models import MadeBy, Split, State
from competition.selectors.rounds import visible_round
from competition.selectors.teams import team_of
from judging.selectors.queue import pending
from leaderboard.selectors.boards import (
    Board,
    Row,
    current_split,
    sees_private_scores,
    visible_board,
)
from leaderboard.selectors.prizes import Prize, prize_table
from perilune import downloads
from perilune.paging import PAGE_SIZE, requested_page
from perilune.web.plots import progress_plot
from perilune.web.views.common import is_refresh, live, round_page


@require_safe
@live
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    board = _requested_board(request, slug)
    round, rows = board.round, requested_page(request, board)
    baseline_points = board.baseline.points if board.baseline else 0
    prizes = prize_table(round)
    marked = [_marked(row, board, prizes) for row in rows]
    team = team_of(request.user, round)
    own_row = board.row_of(team) if team else None
    return round_page(
        request,
        round,
        "_board.html" if is_refresh(request) else "leaderboard.html",
        board=board,
        page=rows,
        above=[one for one in marked if one["row"].result.points > baseline_points],
        below=[one for one in marked if one["row"].result.points <= baseline_points],
        own_row=own_row,
        own_page=own_row and (own_row.rank - 1) // PAGE_SIZE + 1,
        prizes=prizes,
        plot=progress_plot(board) if board.split == Split.PUBLIC else None,
        ways=MadeBy.choices,
        moves=any(row.public_rank for row in rows),
        sees_private=sees_private_scores(request.user, round),
        judging=pending(round).filter(split=board.split).exists(),
    )


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponse:
    return downloads.board_csv(_requested_board(request, slug))


def _requested_board(request: HttpRequest, slug: str) -> Board:
    round, query = visible_round(request.user, slug), request.GET
    name = query.get("board", current_split(round))
    return visible_board(
        request.user, round, name, query.get("made_by", ""), query.get("search", "")
    )


def _marked(row: Row, board: Board, prizes: list[Prize]) -> dict[str, Any]:
    """A prize that the team has won or, before the results, the prize place that it holds."""
    if board.round.state == State.FINAL:
        won = [prize for prize in prizes if prize.award and prize.award.team_id == row.team_id]
        return {"row": row, "won": won[0] if won and board.split == Split.PRIVATE else None}
    earns = row.result.points >= (board.prize_points or 0)
    return {"row": row, "prize_place": earns and row.rank <= len(prizes) and not board.made_by}
