"""A board's table is the same for every entrant. This marks one team in it afterwards."""

from functools import lru_cache

from django.contrib.humanize.templatetags.humanize import ordinal

from leaderboard.selectors.boards import Row
from perilune.web.templatetags.display import score

# A request for a busy public board carries its roster under this key.
ROSTER = "perilune.roster"


def marked(table: bytes, own: Row | None) -> bytes:
    """Users' text is escaped in the table, so it cannot pose as one of these marks."""
    if own is None:
        return table
    if (row := b'<tr data-team="%d">' % own.team_id) in table:
        table = table.replace(row, b'<tr class="own" id="my-team">', 1)
        return table.replace(b"<!--%d-->" % own.team_id, b'<span class="badge info">You</span>', 1)
    head, _, tail = table.rpartition(b"<!--own-->")
    note = f'<p class="table-note">Your team is {_place(own.rank)}, with {score(own.result)}.</p>'
    return b"".join((head, note.encode(), tail))


@lru_cache(maxsize=2**14)
def _place(rank: int) -> str:
    return str(ordinal(rank))
