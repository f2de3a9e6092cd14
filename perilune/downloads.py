"""The public files that the site and the API both offer."""

from collections.abc import Sequence
from itertools import chain

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import HttpResponseBase, HttpResponseRedirect, StreamingHttpResponse
from django.utils.http import content_disposition_header

from competition.models import Round
from competition.selectors.parts import live_parts
from kinds.base import Kind
from kinds.streams import text_pieces
from kinds.tables import csv_lines
from leaderboard.selectors.boards import Board, Row
from perilune.flows.revealing import archive_of
from perilune.sending import sent_file, spooled
from perilune.storage import needing_files


def board_csv(board: Board) -> StreamingHttpResponse:
    kind = board.round.scorer
    header = ("rank", "team", "points", "possible", "score", *kind.figures, "entries", "submitted")
    verified = ["verified"] * kind.self_reported
    rows = chain(
        [(*header, "made_by", "ai_name", *verified)], (_board_cells(kind, row) for row in board)
    )
    name = f"{board.round.slug}-{board.split}-leaderboard.csv"
    return spooled(name, text_pieces(csv_lines(rows)))


def sample_csv(round: Round) -> StreamingHttpResponse:
    parts = live_parts(round)
    rows = round.scorer.table(round.scorer.sample(parts), parts)
    return spooled(f"{round.slug}-sample.csv", text_pieces(csv_lines(rows)))


@needing_files()
def archive_zip(round: Round) -> HttpResponseBase:
    stored, name = archive_of(round), f"{round.slug}-revealed.zip"
    if settings.HAS_OBJECT_STORE:
        saved_as = {"ResponseContentDisposition": content_disposition_header(True, name)}
        address = default_storage.url(stored, saved_as)  # type: ignore[call-arg]
        return HttpResponseRedirect(address, headers={"Cache-Control": "no-store"})
    return sent_file(name, default_storage.open(stored))


def _board_cells(kind: Kind, row: Row) -> Sequence[object]:
    result = row.result
    return (
        *(
            row.rank,
            row.team,
            result.points,
            result.possible,
            result.score,
            *kind.figures_of(result),
        ),
        *(row.entries, row.submitted.isoformat(), row.made_by, row.ai_name),
        *[row.verified] * kind.self_reported,
    )
