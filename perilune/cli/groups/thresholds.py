"""A benchmark's thresholds, and forecasts of when they are crossed."""

from typing import Annotated, Any

import typer

from perilune.cli.connecting import connected
from perilune.cli.formats import Format, Listing, show
from perilune.cli.groups.common import call, listed, pairs
from perilune.cli.startup import fail
from perilune.cli.terminal import say

Benchmark = Annotated[str, typer.Argument(help="Its slug in `perilune benchmark list`.")]
_THRESHOLD = ("id", "title", "goal", "crossed")


def _share(figure: float | None) -> str:
    return "" if figure is None else f"{figure:.1%}"


_OUTLOOKS: Listing[Any] = Listing(
    table={
        "By": lambda day: day["date"],
        "Pooled": lambda day: _share(day["pooled"]),
        "People": lambda day: day["forecasters"],
        "Yours": lambda day: _share(day["own"]),
        "Crossed": lambda day: day["happened"],
        "Pooled Brier score": lambda day: "" if day["brier"] is None else f"{day['brier']:.3f}",
    },
    csv=("date", "pooled", "forecasters", "own", "happened", "brier"),
    if_empty="This threshold has no dates to forecast.",
)


def thresholds(
    benchmark: Benchmark,
    title: Annotated[str | None, typer.Argument(help="Of one to add (its keeper).")] = None,
    value: Annotated[str | None, typer.Option(help="A score, or how many of the tasks.")] = None,
    task: Annotated[list[str] | None, typer.Option(help="Repeatable.")] = None,
    date: Annotated[list[str] | None, typer.Option(help="To forecast. Repeatable.")] = None,
    remove: Annotated[int | None, typer.Option(metavar="ID")] = None,
    format: Format = "table",
) -> None:
    """List a benchmark's thresholds, or add or remove one."""
    route = ("benchmarks", benchmark, "thresholds")
    if title and value and remove is None:
        body = {"title": title, "value": value, "tasks": task or [], "dates": date or []}
        call(format, _THRESHOLD, "POST", route, **body)
        return
    if title or value or task or date:
        fail("To add one, give a title and --value, without --remove.")
    if remove is not None:
        with connected() as client:
            client.call("DELETE", *route, remove)
    listed(format, _THRESHOLD, route)


def forecast(
    benchmark: Benchmark,
    threshold: int,
    chances: Annotated[
        list[str] | None, typer.Argument(metavar="[DATE=CHANCE]...", help="Such as 2028-12-31=30%.")
    ] = None,
    format: Format = "table",
) -> None:
    """Show a threshold's forecasts, or give or revise yours."""
    route = ("benchmarks", benchmark, "thresholds", threshold)
    given = [{"date": day, "probability": chance} for day, chance in pairs(chances or []).items()]
    with connected() as client:
        sent = given and client.call("PUT", *route, "forecast", json={"forecasts": given})
        found = sent or client.call("GET", *route)
        show(format, _OUTLOOKS, found["forecasts"], whole=found)


def follow(benchmark: Benchmark, stop: Annotated[bool, typer.Option("--stop")] = False) -> None:
    """Be told when one of a benchmark's thresholds is crossed."""
    with connected() as client:
        client.call("DELETE" if stop else "PUT", "benchmarks", benchmark, "follow")
    say(f"You {'no longer ' * stop}follow {benchmark}.")


COMMANDS = (thresholds, forecast, follow)
