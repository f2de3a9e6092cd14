"""A board's table is the same for every entrant. This marks one team in it afterwards."""

from django.contrib.humanize.templatetags.humanize import ordinal
from django.utils.html import format_html

from leaderboard.selectors.boards import Row
from perilune.web.templatetags.display import score

# A request for a busy public board carries its roster under this key.
ROSTER = "perilune.roster"


def marked(table: str, own: Row | None) -> str:
    """Users' text is escaped in the table, so it cannot pose as one of these marks."""
    if own is None:
        return table
    if (row := f'<tr data-team="{own.team_id}">') in table:
        table = table.replace(row, '<tr class="own" id="my-team">', 1)
        return table.replace(f"<!--{own.team_id}-->", '<span class="badge info">You</span>', 1)
    note = '<p class="table-note">Your team is {}, with {}.</p>'
    return table.replace("<!--own-->", format_html(note, ordinal(own.rank), score(own.result)), 1)
