"""Progress on standard error: a bar on a terminal, and otherwise a line for each new stage."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from perilune.cli.terminal import note, one_line

# What is being done, how much of it is done, and how much there is if that is known.
Show = Callable[[str, int, int | None], None]


@contextmanager
def progress(*, quiet: bool, in_bytes: bool = False) -> Iterator[Show]:
    if quiet:
        yield lambda *_: None
    elif sys.stderr.isatty():
        with _bar(in_bytes) as show:
            yield show
    else:
        yield _lines()


def _lines() -> Show:
    last = None

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal last
        if stage != last:
            note(last := stage)

    return show


@contextmanager
def _bar(in_bytes: bool) -> Iterator[Show]:
    from rich import progress as bars
    from rich.console import Console

    figures = (
        [bars.DownloadColumn(), bars.TransferSpeedColumn(), bars.TimeRemainingColumn()]
        if in_bytes
        else [bars.TaskProgressColumn(), bars.TimeElapsedColumn()]
    )
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        *figures,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=one_line(stage), completed=done, total=total
        )
