"""Commands for finding a round, joining it and fetching its files."""

from pathlib import Path
from typing import Annotated

import typer

from perilune import shapes
from perilune.cli import listings
from perilune.cli.connecting import Quiet, Round, connected
from perilune.cli.formats import Format, show
from perilune.cli.progress import progress
from perilune.cli.startup import fail
from perilune.cli.terminal import ask, note, one_line, write_data


def rounds(format: Format = "table") -> None:
    """List the rounds."""
    with connected() as client:
        show(format, listings.ROUNDS, list(client.rounds()))


def join(
    round: Round,
    team: Annotated[
        str | None,
        typer.Option(
            "--team", "-t", help="A new team, or one that invited you. Default: your name."
        ),
    ] = None,
    accept_terms: Annotated[
        bool, typer.Option("--accept-terms", help="Accept the terms without being asked.")
    ] = False,
    format: Format = "table",
) -> None:
    """Accept a round's terms and join it."""
    with connected() as client:
        username, found = client.me()["username"], client.round(round)
        if not (accept_terms or found["terms_accepted"] or _agrees(found)):
            fail("You have not accepted the terms. Answer yes, or pass --accept-terms.")
        name = (found["team"] or username) if team is None else team
        joined = client.join(round, name, accept_terms=True, terms_version=found["terms_version"])
        show(format, listings.TEAM, [joined], whole=joined)


def download(
    round: Round,
    path: Annotated[
        Path | None, typer.Option("--path", "-p", help="The folder. Default: the round's name.")
    ] = None,
    copy: Annotated[
        list[str] | None, typer.Option(help="Only this copy. May be given many times.")
    ] = None,
    quiet: Quiet = False,
    format: Format = "table",
) -> None:
    """Download the copies' weights. It resumes, and checks them."""
    with connected() as client:
        with progress(quiet=quiet, in_bytes=True) as bar:
            paths = client.download(
                round,
                path or Path(round),
                copies=copy or (),
                on_progress=lambda file, done, total: bar(
                    f"{file.parent.name}/{file.name}", done, total
                ),
            )
        if not paths:
            fail("No weight files are listed. The round's overview may say where they are.")
        show(format, listings.FILES, [{"path": str(file)} for file in paths])


def sample(
    round: Round,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a file instead of printing.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Print a sample submission: "no rule" for every copy."""
    with connected() as client:
        content = client.sample(round)
        if output is None:
            write_data(content)
        elif output.is_file() and not force:
            fail(one_line(f"{output} exists. Name another file, or pass --force."))
        else:
            output.write_bytes(content.encode())
            note(f"Wrote {output}.")


def _agrees(round: shapes.Round) -> bool:
    note(*round["terms"].splitlines(), "")
    question = f"Do you accept these terms (version {round['terms_version']})? [y/N]"
    return ask(question).lower() in ("y", "yes")
