"""A round from its bundle to its results."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kinds.problems import Problem
from perilune.cli.connecting import Round, connected
from perilune.cli.formats import Format, show_one
from perilune.cli.groups.common import (
    ROUND,
    Bundle,
    Override,
    Yes,
    bundle_upload,
    call,
    confirm,
    given,
    listed,
    pairs,
    text_of,
)
from perilune.cli.startup import fail
from perilune.cli.terminal import note, one_line

_STATUS = (
    *("teams", "people", "entries", "queue.entries", "queue.oldest", "judge.model", "judge.paused"),
    *("judge.undecided", "spend.calls", "spend.cost", "budget.left", "budget.reserve"),
)


def create(bundle: Bundle, format: Format = "table") -> None:
    """Make a draft from a bundle."""
    with connected() as client:
        show_one(format, client.call("POST", "rounds", files=bundle_upload(bundle)), *ROUND)


def settings(
    round: Round,
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="As in round.toml. prizes=40,20 is a list."),
    ] = None,
    overview: Annotated[Path | None, typer.Option(help="A Markdown file.")] = None,
    terms: Annotated[Path | None, typer.Option(help="A Markdown file.")] = None,
    format: Format = "table",
) -> None:
    """Show a round's settings, or change them and its pages."""
    typed: dict[str, Any] = {name: text or None for name, text in pairs(changes or []).items()}
    if "prizes" in typed:
        typed["prizes"] = typed["prizes"].split(",") if typed["prizes"] else []
    typed |= {name: text_of(path) for name, path in given(overview=overview, terms=terms).items()}
    with connected() as client:
        method, body = ("PATCH", {"json": typed}) if typed else ("GET", {})
        now = client.call(method, "rounds", round, "settings", **body)["settings"]
        show_one(format, now, *(name for name in now if name not in ("overview", "terms")))


def replace(round: Round, bundle: Bundle, format: Format = "table") -> None:
    """Replace a draft's test set."""
    with connected() as client:
        sent = bundle_upload(bundle)
        show_one(format, client.call("PUT", "rounds", round, "bundle", files=sent), *ROUND)


def clone(round: Round, slug: str, title: str = "", format: Format = "table") -> None:
    """Make a draft with a round's settings, pages and test set."""
    call(format, ROUND, "POST", ("rounds", round, "clone"), slug=slug, title=title)


def delete(round: Round, yes: Yes = False) -> None:
    """Delete a draft."""
    confirm(f"Delete {round}?", yes)
    with connected() as client:
        client.call("DELETE", "rounds", round)


def open_(round: Round, override_reason: Override = "", format: Format = "table") -> None:
    """Check a draft and publish it. This waits for the checks."""
    with connected() as client:
        client.call("POST", "rounds", round, "open", json={"override_reason": override_reason})
        found = client.follow("rounds", round, until=lambda now: now["state"] != "checking")
        show_one(format, found, *ROUND)
        fail_on_problems(found, "The checks sent it back to draft.")


def close(round: Round, yes: Yes = False, format: Format = "table") -> None:
    """Close a round now."""
    confirm(f"Close {round} now?", yes)
    call(format, ROUND, "POST", ("rounds", round, "close"))


def finalize(round: Round, yes: Yes = False, format: Format = "table") -> None:
    """Publish the private board and create the awards."""
    confirm(f"Publish the results of {round}?", yes)
    call(format, ROUND, "POST", ("rounds", round, "finalize"))


def reveal(round: Round, yes: Yes = False, format: Format = "table") -> None:
    """Publish a final round's test set, salt and verdicts."""
    confirm(f"Reveal the test set of {round}?", yes)
    call(format, ROUND, "POST", ("rounds", round, "reveal"))


def status(round: Round, format: Format = "table") -> None:
    """Show the entries, the queue, the judge's health and the spend."""
    with connected() as client:
        activity, judging = (
            client.call("GET", "rounds", round, one) for one in ("activity", "judging")
        )
        show_one(format, activity | judging, *_STATUS)
        for alert in judging["alerts"]:
            note(alert["message"])


def record(round: Round, format: Format = "table") -> None:
    """List every organizer's action and every look at hidden data."""
    listed(
        format, ("at", "actor", "action", "team", "person", "reason"), ("rounds", round, "record")
    )


def export(
    round: Round,
    name: Annotated[
        str,
        typer.Argument(
            help="everything.zip, bundle.zip, entries.csv, descriptions.csv, verdicts.csv, "
            "teams.csv, ledger.csv or record.csv."
        ),
    ] = "everything.zip",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: ROUND-NAME.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Download the round as a bundle, one of its tables, or everything."""
    if (output := output or Path(f"{round}-{name}")).exists() and not force:
        fail(one_line(f"{output} exists. Name another file, or pass --force."))
    with connected() as client:
        content = client.file("rounds", round, "exports", name)
        output.touch(mode=0o600)  # It holds hidden data.
        output.write_bytes(content)
    note(f"Wrote {output}.")


def announce(round: Round, title: str, text: str, format: Format = "table") -> None:
    """Post an announcement, and tell the entrants."""
    route = ("rounds", round, "announcements")
    call(format, ("id", "title", "posted"), "POST", route, title=title, body=text)


def questions(round: Round, format: Format = "table") -> None:
    """List the entrants' questions."""
    listed(format, ("id", "asked", "text", "answer"), ("rounds", round, "questions"))


def answer(round: Round, question: int, text: str, format: Format = "table") -> None:
    """Answer a question, which publishes it."""
    call(
        format,
        ("id", "text", "answer"),
        "PUT",
        ("rounds", round, "questions", question),
        answer=text,
    )


def fail_on_problems(answer: Any, lead: str) -> None:
    if problems := [f"  {Problem(**one)}" for one in answer["problems"]]:
        fail("\n".join(map(one_line, [lead, *problems])))
