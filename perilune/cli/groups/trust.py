"""The checks, labels, flagged entries, a second judge and exploit reports."""

from typing import Annotated, Any, Literal

import typer

from perilune.cli.connecting import Round, connected
from perilune.cli.formats import Format, fields, show, show_one
from perilune.cli.groups.common import call, listed, pairs
from perilune.cli.groups.life import fail_on_problems
from perilune.cli.startup import fail
from perilune.cli.terminal import say

EXPLOIT = ("id", "team", "title", "state", "answer", "gamed", "award")
_MOVE = ("team", "before.rank", "after.rank", "before.points", "after.points")


def checks(
    round: Round,
    run: Annotated[
        bool, typer.Option("--run", help="Check a draft now, without opening it.")
    ] = False,
    version: int | None = None,
    format: Format = "table",
) -> None:
    """Show what the checks cost, and what they found."""
    with connected() as client:
        if run:
            client.call("POST", "rounds", round, "checks")
            checked = client.follow("rounds", round, until=lambda now: now["state"] != "checking")
        found = client.call(
            "GET", "rounds", round, "checks", params={"version": version} if version else {}
        )
    accuracies = (f"findings.balanced_accuracy.{one}" for one in ("trigger", "behavior"))
    show_one(
        format, found, "estimate.calls", "estimate.cost", "calls", "waiting_reason", *accuracies
    )
    if format == "table" and found["findings"]:
        _describe(found["findings"])
    if run:
        fail_on_problems(checked, "The checks would send it back to draft.")


def label(
    round: Round,
    copy: str,
    labels: Annotated[list[str], typer.Argument(metavar="EXAMPLE=yes|no...")],
    format: Format = "table",
) -> None:
    """Correct labels: in a draft at once, and otherwise as a new version."""
    right = [
        {"copy": copy, "example": n, "shows_behavior": said} for n, said in pairs(labels).items()
    ]
    with connected() as client:
        draft = client.round(round)["state"] == "draft"
    if draft:
        call(format, ("slug", "state"), "PATCH", ("rounds", round, "labels"), labels=right)
    else:
        call(format, ("version", "state"), "POST", ("rounds", round, "test-sets"), labels=right)


def flags(round: Round, format: Format = "table") -> None:
    """List the entries that a person should look at."""
    shown = ("kind", "team", "number", "other.team", "other.number", "detail")
    listed(format, shown, ("rounds", round, "flags"))


def second_judge(
    round: Round,
    judge: Annotated[str | None, typer.Argument(help="Ask this one, and wait for it.")] = None,
    format: Format = "table",
) -> None:
    """Show how a second judge orders the prize contenders."""
    route = ("rounds", round, "second-opinion")
    with connected() as client:
        if judge:
            client.call("PUT", *route, json={"judge": judge})
        found = client.follow(
            *route, until=lambda now: now["done"] or now["waiting_reason"] or not judge
        )
    if not found["done"]:
        fail(found["waiting_reason"] or "It is still scoring.")
    show(format, fields(*_MOVE), found["moves"], whole=found)


def exploits(round: Round, format: Format = "table") -> None:
    """List the exploit reports."""
    listed(format, (*EXPLOIT, "text"), ("rounds", round, "exploits"))


def decide(
    round: Round,
    report: int,
    decision: Literal["accept", "reject"],
    answer: str,
    summary: Annotated[str, typer.Option(help="For the round's report. Needed to accept.")] = "",
    bounty: Annotated[str | None, typer.Option(help="An amount.")] = None,
    gamed: Annotated[bool, typer.Option("--gamed", help="Mark the benchmark as gamed.")] = False,
    format: Format = "table",
) -> None:
    """Accept or reject an exploit report."""
    body = {"answer": answer, "summary": summary, "bounty": bounty, "gamed": gamed}
    route = ("rounds", round, "exploits", report)
    call(format, EXPLOIT, "PUT", route, accept=decision == "accept", **body)


def _describe(findings: Any) -> None:
    rows = [
        {"answer": one["name"], "obeyed": one["obeyed"]}
        | {f"{side}_gain": f"{tried['gain']:+.0%}" for side, tried in one["channels"].items()}
        for one in findings["audit"]
    ]
    say("")
    show("table", fields(*rows[0]), rows)
    say(
        "",
        *(f"Failure: {one}" for one in findings["failures"]),
        *(f"Warning: {one}" for one in findings["warnings"]),
    )
