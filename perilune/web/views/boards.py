from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from competition.models import Split, State
from competition.selectors.rounds import visible_round
from competition.selectors.teams import team_of
from judging.selectors.queue import pending
from leaderboard.selectors.boards import sees_private_scores, visible_board
from leaderboard.selectors.prizes import prize_table
from perilune import downloads
from perilune.paging import requested_page
from perilune.web.views.common import is_refresh, live, round_page


@require_safe
@live
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    round = visible_round(request.user, slug)
    usual = Split.PRIVATE if round.state == State.FINAL else Split.PUBLIC
    board = visible_board(request.user, round, request.GET.get("board", usual))
    rows = requested_page(request, board)
    baseline_points = board.baseline.points if board.baseline else 0
    private = board.split == Split.PRIVATE
    prizes = prize_table(round) if private else []
    won = {prize.award.team_id: prize.award for prize in prizes if prize.award}
    team = team_of(request.user, round)
    return round_page(
        request,
        round,
        "_board.html" if is_refresh(request) else "leaderboard.html",
        board=board,
        page=rows,
        above=[(row, won.get(row.team_id)) for row in rows if row.result.points > baseline_points],
        below=[(row, won.get(row.team_id)) for row in rows if row.result.points <= baseline_points],
        own_row=team and board.row_of(team),
        prizes=prizes,
        sees_private=sees_private_scores(request.user, round),
        judging=pending(round).filter(split=board.split).exists(),
    )


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponse:
    round = visible_round(request.user, slug)
    name = request.GET.get("board", Split.PUBLIC)
    return downloads.board_csv(visible_board(request.user, round, name))
