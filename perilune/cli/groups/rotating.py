"""New versions, and what to do about a leak."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from perilune.cli.connecting import Quiet, Round, connected
from perilune.cli.formats import Format, fields, show, show_one
from perilune.cli.groups.common import (
    ROUND,
    Override,
    Reason,
    Yes,
    bundle_upload,
    call,
    confirm,
    listed,
)
from perilune.cli.groups.life import fail_on_problems
from perilune.cli.progress import progress
from perilune.cli.terminal import note
from perilune.client import Client

Scope = Annotated[
    Literal["all", "contenders"],
    typer.Option(help="Rescore every entry, or each team's picks, best and latest."),
]
Wait = Annotated[bool, typer.Option("--wait", help="Wait until it is ready to apply.")]
_VERSION = (
    *("version", "state", "live", "judge", "done", "total", "estimate.calls", "estimate.cost"),
    *("changes.examples_added", "changes.examples_removed", "changes.labels_changed"),
    *("changes.dropped", "waiting_reason", "commitment"),
)


def versions(round: Round, format: Format = "table") -> None:
    """List the versions of the test set and the judge."""
    shown = ("version", "state", "live", "judge", "done", "total", "commitment")
    listed(format, shown, ("rounds", round, "test-sets"))


def estimate(round: Round, format: Format = "table") -> None:
    """Show the most that a rescoring can cost."""
    shown = [f"{scope}.{name}" for scope in ("all", "contenders") for name in ("calls", "cost")]
    call(format, [*shown, "budget_left"], "GET", ("rounds", round, "test-sets", "estimate"))


def rotate(
    round: Round,
    bundle: Annotated[
        Path | None, typer.Argument(help="The new test set: a folder or a zip.")
    ] = None,
    judge: Annotated[str, typer.Option(help="One of the operator's judges.")] = "",
    scope: Scope = "all",
    override_reason: Override = "",
    wait: Wait = False,
    quiet: Quiet = False,
    format: Format = "table",
) -> None:
    """Start a version with new examples, corrected labels or another judge."""
    with connected() as client:
        options = {"judge": judge, "scope": scope, "override_reason": override_reason}
        body = {"data": options, "files": bundle_upload(bundle)} if bundle else {"json": options}
        started = client.call("POST", "rounds", round, "test-sets", **body)
        _report(client, round, started, wait, quiet, format)


def restore(
    round: Round,
    version: int,
    scope: Scope = "all",
    override_reason: Override = "",
    wait: Wait = False,
    quiet: Quiet = False,
    format: Format = "table",
) -> None:
    """Start a version with an earlier one's test set and judge."""
    with connected() as client:
        options = {"scope": scope, "override_reason": override_reason}
        started = client.call(
            "POST", "rounds", round, "test-sets", version, "restore", json=options
        )
        _report(client, round, started, wait, quiet, format)


def moves(
    round: Round,
    version: int,
    board: Literal["public", "private"] = "public",
    format: Format = "table",
) -> None:
    """Show how the ranks move with a version."""
    shown = ("team", "before.rank", "after.rank", "before.points", "after.points")
    listed(format, shown, ("rounds", round, "test-sets", version, "moves"), board=board)


def apply(round: Round, version: int, reason: Reason = "", format: Format = "table") -> None:
    """Switch the boards to a version. After the close it needs a reason."""
    call(format, _VERSION, "POST", ("rounds", round, "test-sets", version, "apply"), reason=reason)


def discard(round: Round, version: int, format: Format = "table") -> None:
    """Give up a version that has not been applied."""
    call(format, _VERSION, "POST", ("rounds", round, "test-sets", version, "discard"))


def pause(round: Round, reason: Reason, format: Format = "table") -> None:
    """Take no entries for now."""
    call(format, ROUND, "PUT", ("rounds", round, "pause"), reason=reason)


def resume(round: Round) -> None:
    """Take entries again."""
    with connected() as client:
        client.call("DELETE", "rounds", round, "pause")


def leak(
    round: Round,
    copies: list[str],
    reason: Reason,
    drop: Annotated[bool, typer.Option("--drop", help="Start a version without them.")] = False,
    yes: Yes = False,
    format: Format = "table",
) -> None:
    """Record that copies have leaked. Fresh prompts mend nothing once a rule is known."""
    confirm("Mark these copies as never private again?", yes)
    with connected() as client:
        body = {"copies": copies, "reason": reason, "drop": drop}
        found = client.call("POST", "rounds", round, "leaks", json=body)
        show(format, fields("copy", "how"), found["exposed"], whole=found)
        if drop:
            note(f"Once it is ready: perilune manage apply {round} {found['version']}")


def cutoff(
    round: Round,
    before: Annotated[str, typer.Argument(help='A time such as 2027-03-01T12:00:00Z, or "none".')],
    reason: Reason,
    format: Format = "table",
) -> None:
    """Count only the entries from before a time."""
    moment = None if before == "none" else before
    call(format, ROUND, "PUT", ("rounds", round, "cutoff"), before=moment, reason=reason)


def void(
    round: Round,
    successor: Annotated[str, typer.Argument(help="The slug of the new draft.")],
    reason: Reason,
    yes: Yes = False,
    format: Format = "table",
) -> None:
    """End a round without results, and carry its prizes, pages and teams on."""
    confirm(f"Void {round}?", yes)
    call(format, ROUND, "POST", ("rounds", round, "void"), slug=successor, reason=reason)


def _report(client: Client, round: str, version: Any, wait: bool, quiet: bool, format: str) -> None:
    if wait:
        with progress(quiet=quiet) as bar:

            def settled(now: Any) -> bool:
                bar(now["waiting_reason"] or "Rescoring", now["done"], now["total"] or None)
                return bool(now["state"] != "rescoring")

            version = client.follow("rounds", round, "test-sets", version["version"], until=settled)
    show_one(format, version, *_VERSION)
    fail_on_problems(version, "The checks rejected it, and nothing has changed.")
