"""Commands for scores, finals and the leaderboard."""

from typing import Annotated, Any

import typer

from perilune import shapes
from perilune.cli import listings
from perilune.cli.connecting import Round, connected
from perilune.cli.formats import Format, show
from perilune.cli.startup import fail
from perilune.cli.terminal import note


def submissions(round: Round, format: Format = "table") -> None:
    """List your team's submissions."""
    with connected() as client:
        show(format, listings.SUBMISSIONS, list(client.submissions(round)))


def pick(
    round: Round,
    picks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SUBMISSION]...", help="Numbers or ids. With none, only show."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take back every pick.")] = False,
    format: Format = "table",
) -> None:
    """Pick your team's finals, in place of any earlier picks."""
    if picks and clear:
        fail("Name submissions or pass --clear, but not both.")
    with connected() as client:
        named = [int(pick) if pick.isdecimal() and len(pick) < 10 else pick for pick in picks or ()]
        finals = client.pick(round, named) if picks or clear else client.finals(round)
        rows = [entry for entry in client.submissions(round) if entry["id"] in finals["finals"]]
        show(format, listings.finals(finals["submissions"]), rows, whole=finals)


def leaderboard(
    round: Round,
    board: Annotated[
        shapes.Split, typer.Option(help="The private one opens at the end.")
    ] = "public",
    search: Annotated[
        str | None, typer.Option("--search", "-s", help="Only teams with this in their name.")
    ] = None,
    made_by: Annotated[shapes.MadeBy | None, typer.Option(help="Only entries so made.")] = None,
    page: Annotated[int, typer.Option(min=1, help="Which 50 teams.")] = 1,
    everything: Annotated[bool, typer.Option("--all", help="Every page.")] = False,
    format: Format = "table",
) -> None:
    """Show a round's leaderboard."""
    with connected() as client:
        found = client.leaderboard(round, board=board, search=search, made_by=made_by, page=page)
        if everything and len(found["results"]) < found["count"]:
            rows = list(client.standings(round, board=board, search=search, made_by=made_by))
            found.update({"results": rows, "count": len(rows), "next": None})
        shown = _in_context(found) if format == "table" else found["results"]
        show(format, listings.board(found), shown, whole=found)
        if found["next"]:
            note(f"There are {found['count']:,} teams. See more with --page {page + 1} or --all.")


def _in_context(board: shapes.Board) -> list[Any]:
    """The page, with the caller's own row and the baselines each at its place."""
    rows, own = board["results"], board["own"]
    if own and all(row["rank"] != own["rank"] for row in rows):
        rows = sorted([*rows, own], key=lambda row: row["rank"])
    results: list[shapes.Result] = [*rows, *board["baselines"]]
    return sorted(results, key=lambda result: -result["points"])
