"""Prizes, for winners, other teams and organizers."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from perilune.cli.connecting import Round, connected
from perilune.cli.formats import Format, fields, show, show_one
from perilune.cli.groups.common import (
    Reason,
    Yes,
    call,
    confirm,
    listed,
    pairs,
    text_of,
)
from perilune.cli.terminal import say

Award = Annotated[int, typer.Argument(help="Its id in `perilune award list`.")]
_CLAIM = ("id", "round", "place", "team", "amount", "currency", "state", "due", "owed", "conflict")
_APPEAL = ("id", "team", "made", "text", "upheld", "answer")
_TOTALS = ("round", "currency", "promised", "owed", "paid", "unawarded", "carried")
_AWARDS = ("id", "place", "team", "amount", "currency", "state")


def list_(round: Round, format: Format = "table") -> None:
    """List a round's awards."""
    listed(format, _AWARDS, ("rounds", round, "awards"))


def show_(award: Award, format: Format = "table") -> None:
    """Show an award, with its shares and steps."""
    with connected() as client:
        found = client.call("GET", "awards", award)
    show_one(format, found, *_CLAIM)
    if format == "table":
        say("")
        show(format, fields("username", "amount", "proposed", "agrees"), found["shares"])
        say("")
        show(format, fields("at", "actor", "step", "money", "reference", "note"), found["steps"])


def accept(award: Award, format: Format = "table") -> None:
    """Accept your team's award."""
    _step(format, award, "accept")


def decline(award: Award, yes: Yes = False, format: Format = "table") -> None:
    """Decline an award. The teams below move up."""
    confirm("Give up this prize for the whole team?", yes)
    _step(format, award, "decline")


def write_up(award: Award, file: Path, format: Format = "table") -> None:
    """Send the write-up of your method, in Markdown."""
    _step(format, award, "write-up", write_up=text_of(file))


def shares(
    award: Award,
    amounts: Annotated[list[str], typer.Argument(metavar="USERNAME=AMOUNT...")],
    format: Format = "table",
) -> None:
    """Propose a split, or agree to one by giving the same amounts."""
    with connected() as client:
        found = client.call("POST", "awards", award, "shares", json={"amounts": pairs(amounts)})
        show(
            format, fields("username", "amount", "proposed", "agrees"), found["shares"], whole=found
        )


def appeal(round: Round, text: str, format: Format = "table") -> None:
    """Appeal against a round's results."""
    call(format, _APPEAL, "POST", ("rounds", round, "appeals"), text=text)


def appeals(round: Round, format: Format = "table") -> None:
    """List your team's appeals. Organizers see all."""
    listed(format, _APPEAL, ("rounds", round, "appeals"))


def answer(
    round: Round,
    appeal: int,
    decision: Literal["uphold", "reject"],
    text: str,
    format: Format = "table",
) -> None:
    """Answer an appeal (organizers)."""
    route = ("rounds", round, "appeals", appeal)
    call(format, _APPEAL, "PUT", route, upheld=decision == "uphold", answer=text)


def offer(award: Award, format: Format = "table") -> None:
    """Offer a provisional award to its team (organizers)."""
    _step(format, award, "offer")


def extend(award: Award, days: int, reason: Reason, format: Format = "table") -> None:
    """Set a new deadline, so many days from now (organizers)."""
    _step(format, award, "extend", days=days, reason=reason)


def forfeit(award: Award, reason: Reason, yes: Yes = False, format: Format = "table") -> None:
    """Pass an award on after a missed deadline (organizers)."""
    confirm("Take this prize from its team?", yes)
    _step(format, award, "forfeit", reason=reason)


def verify(award: Award, format: Format = "table") -> None:
    """Confirm the write-up and the winner's eligibility (organizers)."""
    _step(format, award, "verify")


def pay(award: Award, reference: str, format: Format = "table") -> None:
    """Record a payment by its reference (organizers)."""
    _step(format, award, "pay", reference=reference)


def resolve(
    round: Round,
    decision: Literal["keep", "follow"],
    reason: Reason,
    reference: Annotated[str, typer.Option(help="Of the money that came back.")] = "",
    format: Format = "table",
) -> None:
    """Keep paid awards that disagree with the ranking, or follow it (organizers)."""
    with connected() as client:
        body = {"decision": decision, "reason": reason, "reference": reference}
        client.call("POST", "rounds", round, "conflict", json=body)
    list_(round, format)


def carry(round: Round, place: int, to: str, format: Format = "table") -> None:
    """Add a prize that nobody earned to another round's first (organizers)."""
    call(format, _TOTALS, "POST", ("rounds", round, "carry"), place=place, to=to)


def ledger(format: Format = "table") -> None:
    """Show what each round has promised, owes and has paid."""
    listed(format, _TOTALS, ("ledger",))


def _step(format: str, award: int, step: str, **body: object) -> None:
    call(format, _CLAIM, "POST", ("awards", award, step), **body)


COMMANDS = (
    *(list_, show_, accept, decline, write_up, shares, appeal, appeals, ledger),
    *(answer, offer, extend, forfeit, verify, pay, resolve, carry),
)
