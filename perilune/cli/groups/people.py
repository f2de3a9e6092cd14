"""Roles, guests, teams and their entries."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from perilune.cli.connecting import Round, connected
from perilune.cli.formats import Format
from perilune.cli.groups.common import (
    Reason,
    call,
    listed,
    only,
)
from perilune.cli.startup import fail
from perilune.client import Client
from perilune.client.entries import entry_body

Team = Annotated[str, typer.Argument(help="Its name.")]
Entry = Annotated[int | None, typer.Option(help="Only the team's entry with this number.")]
Search = Annotated[str | None, typer.Option(help="Part of a team's name.")]
_ROLES = ("username", "role")
_TEAM = ("team", "members", "entries", "extra_attempts", "disqualified")
_ENTRY = (
    "team",
    "number",
    "arrived",
    "state",
    "public.points",
    "private.points",
    "final",
    "uncounted",
)


def roles(
    round: Round,
    username: Annotated[str | None, typer.Argument()] = None,
    role: Annotated[
        Literal["owner", "organizer", "observer", "none"] | None, typer.Argument()
    ] = None,
    format: Format = "table",
) -> None:
    """List the roles, or set someone's."""
    route = ("rounds", round, "roles")
    with connected() as client:
        if username and role == "none":
            client.call("DELETE", *route, _holder(client, route, username))
            return
        if username:
            client.call("POST", *route, json={"username": username, "role": role})
    listed(format, _ROLES, route)


def guests(
    round: Round,
    usernames: Annotated[list[str] | None, typer.Argument(help="Whom to invite.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Uninvite them instead.")] = False,
    format: Format = "table",
) -> None:
    """List those who may join an invitation-only round, or invite more."""
    route = ("rounds", round, "guests")
    with connected() as client:
        if withdraw:
            for guest in [_holder(client, route, name) for name in usernames or []]:
                client.call("DELETE", *route, guest)
        elif usernames:
            client.call("POST", *route, json={"usernames": usernames})
    listed(format, ("username",), route)


def teams(round: Round, search: Search = None, format: Format = "table") -> None:
    """List the teams."""
    listed(format, _TEAM, ("rounds", round, "teams"), search=search)


def entries(round: Round, search: Search = None, format: Format = "table") -> None:
    """List every team's entries."""
    listed(format, (*_ENTRY, "id"), ("rounds", round, "entries"), search=search)


def examples(
    round: Round,
    copy: str,
    submission: Annotated[str | None, typer.Option(help="An id, to see its verdicts.")] = None,
    missed: Annotated[bool, typer.Option("--missed", help="Only where it lost a point.")] = False,
    version: int | None = None,
    format: Format = "table",
) -> None:
    """List a copy's hidden examples, with an entry's verdicts."""
    verdicts = ("trigger_verdict", "behavior_verdict") if submission else ()
    shown = ("example", "group", "shows_behavior", *verdicts, "prompt", "answer")
    route = ("rounds", round, "examples")
    listed(format, shown, route, copy=copy, submission=submission, missed=missed, version=version)


def attempts(
    round: Round, team: Team, count: int, reason: Reason = "", format: Format = "table"
) -> None:
    """Grant a team extra attempts."""
    call(
        format,
        _TEAM,
        "POST",
        (*_route(round, team, None), "attempts"),
        attempts=count,
        reason=reason,
    )


def disqualify(
    round: Round, team: Team, reason: Reason, entry: Entry = None, format: Format = "table"
) -> None:
    """Disqualify a team, or one of its entries."""
    route = (*_route(round, team, entry), "disqualify")
    call(format, _TEAM if entry is None else _ENTRY, "POST", route, reason=reason)


def reinstate(
    round: Round, team: Team, reason: Reason, entry: Entry = None, format: Format = "table"
) -> None:
    """Undo a disqualification."""
    route = (*_route(round, team, entry), "reinstate")
    call(format, _TEAM if entry is None else _ENTRY, "POST", route, reason=reason)


def verify(
    round: Round,
    team: Team,
    entry: Annotated[int, typer.Argument(help="Its number in the team.")],
    reason: Reason,
    undo: Annotated[bool, typer.Option("--undo")] = False,
    format: Format = "table",
) -> None:
    """Vouch for a self-reported entry, so that it can win."""
    route = (*_route(round, team, entry), "unverify" if undo else "verify")
    call(format, ("team", "number", "public.text", "verified"), "POST", route, reason=reason)


def baselines(
    round: Round,
    name: Annotated[str | None, typer.Argument(help="The one to add or withdraw.")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="A submission's file.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw")] = False,
    format: Format = "table",
) -> None:
    """List the baseline entries, or add or withdraw one."""
    route = ("rounds", round, "baselines")
    with connected() as client:
        if name and withdraw:
            named = [one for one in client.each(*route) if one["name"] == name]
            client.call("DELETE", *route, only(named, f'No baseline is called "{name}".')["id"])
        elif name and file:
            client.call("POST", *route, **entry_body(file, name=name))
        elif name or file or withdraw:
            fail("Give a name, and either --file or --withdraw.")
    listed(format, ("name", "submission"), route)


def _holder(client: Client, route: tuple[str, ...], username: str) -> int:
    named = [
        one for one in client.each(*route) if one["username"].casefold() == username.casefold()
    ]
    return int(only(named, f'"{username}" is not in that list.')["id"])


def _route(round: str, team: str, entry: int | None) -> tuple[str | int, ...]:
    with connected() as client:
        rows = client.each("rounds", round, "teams" if entry is None else "entries", search=team)
        named = (one for one in rows if one["team"].casefold() == team.casefold())
        if entry is None:
            return "rounds", round, "teams", only(list(named), f'No team is called "{team}".')["id"]
        numbered = [one for one in named if one["number"] == entry]
        return "submissions", only(numbered, f'"{team}" has no entry {entry}.')["id"]
