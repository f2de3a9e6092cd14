"""Scores a log of an agent's trials, with no server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from perilune.cli.formats import Format, Listing, show, show_breakdowns
from perilune.cli.offline import reporting

_TASKS: Listing[Any] = Listing({}, ("task", "successes", "trials", "rate", "upper_bound", "bits"))


def trials(
    file: Annotated[Path, typer.Argument(help="A table of task, milestone, trial and success.")],
    format: Format = "table",
) -> None:
    """Score a log of an agent's attempts."""
    from kinds.archives import MAX_UNPACKED_BYTES
    from kinds.tables.sheets import Sheet
    from kinds.trials import outcomes
    from kinds.trials.logs import read_log

    with reporting(), file.open("rb") as stream:
        log = read_log(sheet := Sheet(file.name, stream, max_unpacked=MAX_UNPACKED_BYTES))
        sheet.problems.raise_any()
    tasks, difficulties = outcomes.tasks_in(log), outcomes.difficulties_in(log)
    found = outcomes.breakdowns(tasks, difficulties)
    if format == "table":
        show_breakdowns([one.shown() for one in found])
        return
    rows, cells = [line.figures for line in found[0].lines], outcomes.grid(tasks, difficulties)
    whole = {"tasks": rows, "grid": cells, "levels_passed": outcomes.levels_passed(cells)}
    show(format, _TASKS, rows, whole=whole)
