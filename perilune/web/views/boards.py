from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseStopPolling

from competition.models import MadeBy, Round, Split
from competition.selectors.rounds import Viewer, role_of, visible_round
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
from perilune.admitting import WAITED
from perilune.busy import WhenBusy
from perilune.flows import looking
from perilune.paging import PAGE_SIZE, requested_page
from perilune.web.own_row import ROSTER, marked
from perilune.web.time_plots import progress_plot
from perilune.web.views.common import is_refresh, live, round_page, shown_round, viewer

_tables: WhenBusy[bytes] = WhenBusy()


@require_safe
@live
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    round = shown_round(request, slug)
    who, team = viewer(request, round), team_of(request.user, round)
    board = _requested_board(request, who, round)
    roster = None
    if role_of(request.user, round):
        table, refresh = _table(request, who, board), request.path
    else:
        roster = request.META.get(ROSTER) if board.split == Split.PUBLIC else None
        table = _visitors_table(request, board)
        refresh = reverse("leaderboard-rows", args=[slug, team.pk if team else 0])
    own_row = (roster.row_of(team.pk) if roster else board.row_of(team)) if team else None
    table = marked(table, own_row)
    if is_refresh(request):
        return _refreshed(table, round)
    return round_page(
        request,
        round,
        "leaderboard.html",
        board=board,
        table=mark_safe(table.decode()),
        refresh=refresh,
        own_row=own_row,
        own_page=own_row and (own_row.rank - 1) // PAGE_SIZE + 1,
        ways=MadeBy.choices,
        sees_private=sees_private_scores(who, round),
    )


@require_safe
def rows(request: HttpRequest, slug: str, team_id: int) -> HttpResponse:
    """The table as a visitor sees it, with any one team marked. It never asks who is signed in."""
    round = visible_round(AnonymousUser(), slug)
    board = _requested_board(request, AnonymousUser(), round)
    team = round.teams.filter(pk=team_id).first() if team_id else None
    table = marked(_visitors_table(request, board), board.row_of(team) if team else None)
    return _refreshed(table, round)


def _refreshed(table: bytes, round: Round) -> HttpResponse:
    return HttpResponseStopPolling(table) if round.over else HttpResponse(table)


def _visitors_table(request: HttpRequest, board: Board) -> bytes:
    """For a board that was asked for by someone with no role in its round."""

    def draw(_: object = None) -> bytes:
        return _table(request, AnonymousUser(), board)

    key = board.round.pk, board.split, request.GET.urlencode()
    return _tables.get(key, draw, request.META.get(WAITED, False)) or draw()


def _table(request: HttpRequest, who: Viewer, board: Board) -> bytes:
    round, page = board.round, requested_page(request, board)
    prizes = prize_table(round)
    bars = visible_error_bars(who, board, list(page))
    ranked = [_line(row, board, prizes) | {"sure": bars.get(row.team_id)} for row in page]
    baselines: list[dict[str, Any]] = [
        {"name": one.name, "result": one.result} for one in board.baselines
    ]
    shown = {
        "round": round,
        "board": board,
        "page": page,
        "bars": bool(bars),
        "measured": bool(board.baseline and board.baseline.measured),
        # A baseline stands above the teams that only equal it.
        "lines": sorted([*baselines, *ranked], key=lambda line: -line["result"].points),
        "prizes": prizes,
        "plot": progress_plot(board) if board.split == Split.PUBLIC else None,
        "moves": any(row.public_rank for row in page),
        "judging": not board.frozen and pending(round).filter(split=board.split).exists(),
    }
    return render_to_string("rounds/_board.html", shown, request).encode()


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponseBase:
    round = shown_round(request, slug)
    return downloads.board_csv(_requested_board(request, viewer(request, round), round))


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
        "moved": moves.moved,
        "sees_private": grading.round.finals_fixed and sees_private_scores(who, grading.round),
    }


def _requested_board(request: HttpRequest, who: Viewer, round: Round) -> Board:
    query = request.GET
    name = query.get("board", current_split(round))
    return looking.board(who, round, name, query.get("made_by", ""), query.get("search", ""))


def _line(row: Row, board: Board, prizes: list[Prize]) -> dict[str, Any]:
    """A prize that the team has won or, before the results, the prize place that it holds."""
    line = {"row": row, "result": row.result}
    if board.round.over:
        won = [prize for prize in prizes if prize.award and prize.award.team_id == row.team_id]
        return line | {"won": won[0] if won and board.split == Split.PRIVATE else None}
    placed = row.rank <= len(prizes) and not board.made_by
    return line | {"prize_place": placed and board.can_win(row)}
