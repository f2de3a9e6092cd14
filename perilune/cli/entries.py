"""Commands for checking and sending an entry."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from perilune import shapes
from perilune.cli import listings
from perilune.cli.connecting import Quiet, Round, connected
from perilune.cli.formats import Format, show, show_breakdowns
from perilune.cli.progress import progress
from perilune.cli.terminal import note, say

if TYPE_CHECKING:
    from perilune.client import Client

File = Annotated[Path, typer.Option("--file", "-f", help="CSV, TSV, JSON, JSON Lines or xlsx.")]


def validate(round: Round, file: File, format: Format = "table") -> None:
    """Check a submission's file. It spends no attempt."""
    with connected() as client:
        found = client.validate(round, file)
        if format == "table":
            rules = f"Copies with a rule: {found.get('described')} of {found['rows']}"
            held = rules if "described" in found else f"Rows: {found['rows']:,}"
            say(f"{file} is valid. {held}.")
        else:
            show(format, listings.VALIDATION, [found], whole=found)


def submit(
    round: Round,
    file: File,
    message: Annotated[str | None, typer.Option("--message", "-m", help="A note to self.")] = None,
    made_by: Annotated[
        shapes.MadeBy | None, typer.Option(help="A person, a person with an AI's help, or an AI.")
    ] = None,
    ai_name: Annotated[str | None, typer.Option(help="Which AI.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the public score.")] = False,
    timeout: Annotated[
        int | None, typer.Option(min=0, help="Wait, but for this many seconds at most.")
    ] = None,
    idempotency_key: Annotated[
        str | None, typer.Option(help="Runs with the same key make one submission.")
    ] = None,
    quiet: Quiet = False,
    format: Format = "table",
) -> None:
    """Submit a file."""
    with connected() as client:
        entry = client.submit(
            round,
            file,
            message=message,
            made_by=made_by,
            ai_name=ai_name,
            idempotency_key=idempotency_key,
        )
        accepted = f"Submission {entry['number']} is accepted ({entry['id']})."
        if format == "table":
            say(accepted)
        elif not quiet:
            note(accepted)
        if wait or timeout is not None:
            entry = _scored(client, entry, timeout, quiet)
        if format == "table":
            show_breakdowns(cast(Any, entry).get("breakdown", {}).get("public", []))
            say(*_outcome(entry))
        else:
            show(format, listings.SUBMISSIONS, [entry], whole=entry)


def limits(round: Round, format: Format = "table") -> None:
    """Show how many attempts your team has left today."""
    with connected() as client:
        left = client.limits(round)
        show(format, listings.LIMITS, [left], whole=left)


def _scored(
    client: "Client", entry: shapes.Submission, timeout: int | None, quiet: bool
) -> shapes.Submission:
    from perilune.client import PeriluneError

    try:
        with progress(quiet=quiet) as bar:
            return client.wait(
                entry["id"],
                timeout=timeout,
                on_progress=lambda now: bar(_stage(now), now["percent_done"] or 0, 100),
            )
    except PeriluneError as error:
        error.add_note(f"Do not send it again: it will be scored. {_where_to_look(entry)}")
        raise


def _stage(entry: shapes.Submission) -> str:
    if entry["state"] == "waiting" and entry["waiting_reason"]:
        return f"Waiting: {entry['waiting_reason']}"
    if entry["state"] == "queued" and entry["queue_place"]:
        return f"Queued: number {entry['queue_place']} in line"
    return entry["state"].capitalize()


def _outcome(entry: shapes.Submission) -> list[str]:
    if entry["state"] != "scored":
        return [_where_to_look(entry)]
    if (public := entry["public"]) is None:
        return ["This round has no public score."]
    notes = {
        "Behavior": listings.score(public.get("behavior")),
        "Measure": public.get("measure"),
        "95% interval": public.get("interval_text"),
        "Status": "self-reported, until an organizer verifies it" * (entry["verified"] is False),
        "Public score": listings.score(public),
    }
    return [f"{name}: {text}" for name, text in notes.items() if text]


def _where_to_look(entry: shapes.Submission) -> str:
    return f"See its score with: perilune submissions {entry['round']}"
