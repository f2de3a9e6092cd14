"""The register of benchmarks."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from perilune.cli.connecting import Round
from perilune.cli.formats import Format
from perilune.cli.groups import thresholds
from perilune.cli.groups.common import (
    call,
    given,
    listed,
    text_of,
)
from perilune.cli.groups.trust import EXPLOIT

_BENCHMARK = ("slug", "title", "standing", "best.result.score", "best.baseline.score", "reason")
_PROPOSAL = ("id", "title", "author", "state", "benchmark", "answer")


def list_(format: Format = "table") -> None:
    """List the benchmarks, and how they have fared."""
    listed(format, _BENCHMARK, ("benchmarks",))


def edit(
    slug: str,
    title: str | None = None,
    description: Annotated[Path | None, typer.Option(help="A Markdown file.")] = None,
    standing: Annotated[
        str | None,
        typer.Option(help='candidate, under_test, held, gamed or solved. "" follows its rounds.'),
    ] = None,
    reason: str | None = None,
    format: Format = "table",
) -> None:
    """Change a benchmark (its keeper or a site admin)."""
    text = description and text_of(description)
    changes = given(title=title, description=text, standing=standing, reason=reason)
    call(format, _BENCHMARK, "PATCH", ("benchmarks", slug), **changes)


def propose(
    title: str,
    description: Annotated[Path, typer.Argument(help="A Markdown file.")],
    format: Format = "table",
) -> None:
    """Propose a benchmark."""
    call(format, _PROPOSAL, "POST", ("proposals",), title=title, description=text_of(description))


def proposals(format: Format = "table") -> None:
    """List your proposals. A site admin sees all."""
    listed(format, _PROPOSAL, ("proposals",))


def decide(
    proposal: int,
    decision: Literal["approve", "reject"],
    answer: Annotated[str, typer.Option(help="Needed for a rejection.")] = "",
    slug: str = "",
    organizer: Annotated[
        bool, typer.Option("--organizer", help="Let its author run rounds.")
    ] = False,
    format: Format = "table",
) -> None:
    """Decide on a proposal (site admins)."""
    body = {"answer": answer, "slug": slug, "organizer": organizer}
    call(format, _PROPOSAL, "PUT", ("proposals", proposal), approve=decision == "approve", **body)


def report(round: Round, format: Format = "table") -> None:
    """Show a final round's report: did the benchmark hold?"""
    shown = ("verdict", "reason", "teams", "baseline.score", "true_rules.score", "checks.passed")
    call(format, shown, "GET", ("rounds", round, "report"))


def exploit(
    round: Round,
    title: Annotated[str | None, typer.Argument()] = None,
    text: Annotated[Path | None, typer.Argument(help="A file that describes it.")] = None,
    format: Format = "table",
) -> None:
    """Report a shortcut to a round's organizers, or list your team's reports."""
    route = ("rounds", round, "exploits")
    if title:
        call(format, EXPLOIT, "POST", route, title=title, text=text_of(text) if text else "")
    else:
        listed(format, EXPLOIT, route)


COMMANDS = (list_, report, exploit, edit, propose, proposals, decide, *thresholds.COMMANDS)
