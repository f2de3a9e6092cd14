"""The command that measures a judge. It needs neither Django nor a database."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from perilune.cli.connecting import Quiet
from perilune.cli.formats import Format, Listing, show
from perilune.cli.offline import reporting
from perilune.cli.progress import progress
from perilune.cli.startup import fail
from perilune.cli.terminal import one_line, say

if TYPE_CHECKING:
    from judging.judges.measuring import Measurement, Tally
    from judging.judges.specs import JudgeSettings

_ACCURACY: Listing[dict[str, Any]] = Listing(
    table={
        "Kind": lambda row: row["kind"],
        "Pairs": lambda row: f"{row['pairs']:,}",
        "Balanced accuracy": lambda row: f"{row['balanced_accuracy']:.3f}",
        "Right on yes": lambda row: f"{row['hits_on_yes']:,} of {row['yes']:,}",
        "Right on no": lambda row: f"{row['hits_on_no']:,} of {row['no']:,}",
        "Undecided": lambda row: f"{row['undecided']:,}",
    },
    csv=[
        *("kind", "pairs", "balanced_accuracy"),
        *("hits_on_yes", "yes", "hits_on_no", "no", "undecided"),
    ],
)


def check_judge(
    file: Annotated[
        Path, typer.Argument(help="A table of description, text, label and, if you like, kind.")
    ],
    judge: Annotated[str, typer.Option(help="Its name in the settings.")] = "default",
    quiet: Quiet = False,
    format: Format = "table",
) -> None:
    """Measure a judge's accuracy, speed and cost on labelled pairs."""
    from judging.judges.environment import named_judge

    with reporting():
        settings = named_judge(os.environ, judge)
    found = _measured(settings, file, quiet)
    report = _report(judge, settings, found)
    rows = [{"kind": kind} | figures for kind, figures in report["kinds"].items()]
    show(format, _ACCURACY, [*rows, {"kind": "all"} | _figures(found.overall)], whole=report)
    if format == "table":
        say("", *_summary(report))


def log_the_judge(quiet: bool) -> None:
    """The embedded judge logs that it is fetching its model, or why it cannot."""
    import logging

    logging.basicConfig(format="%(message)s")
    logging.getLogger("judging").setLevel(logging.WARNING if quiet else logging.INFO)


def _measured(settings: "JudgeSettings", file: Path, quiet: bool) -> "Measurement":
    import asyncio

    from judging.judges.caller import JudgeDown
    from judging.judges.labelled_pairs import read_pairs
    from judging.judges.measuring import measure
    from kinds.problems import BadInput

    log_the_judge(quiet)
    try:
        pairs = read_pairs(file)
        with progress(quiet=quiet) as bar:

            def advance(done: int) -> None:
                # In tenths, because a log gets a line for each new wording.
                percent = 10 * done // len(pairs) * 10
                bar(f"Judged {percent}% of {len(pairs):,} pairs", done, len(pairs))

            advance(0)
            return asyncio.run(measure(settings, pairs, advance))
    except OSError as error:
        fail(one_line(f"{file}: {error.strerror or error}."))
    except BadInput as error:
        listed = error.problems if len(error.problems) > 1 else []
        fail("\n".join(one_line(str(line)) for line in [error, *listed]))
    except JudgeDown as down:
        fail(f"The judge is down, so nothing was measured. {down}")


def _figures(tally: "Tally") -> dict[str, Any]:
    return {"balanced_accuracy": tally.balanced_accuracy, "pairs": tally.pairs} | vars(tally)


def _report(name: str, settings: "JudgeSettings", found: "Measurement") -> dict[str, Any]:
    usage = found.usage
    cost = settings.cost(usage.input_tokens, usage.output_tokens)
    return {
        "judge": name,
        "model": settings.model,
        **_figures(found.overall),
        "kinds": {kind: _figures(tally) for kind, tally in found.kinds.items()},
        "seconds": found.seconds,
        "verdicts_per_second": found.overall.pairs / found.seconds,
        "calls": usage.calls,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost": None if cost is None else f"{cost:f}",
    }


def _summary(report: dict[str, Any]) -> list[str]:
    lines = [
        "Judge: {judge} ({model})",
        "Speed: {verdicts_per_second:,.1f} verdicts a second, for {seconds:,.1f} s",
        "Calls: {calls:,}, with {input_tokens:,} tokens in and {output_tokens:,} out",
        "Cost: no price is set" if report["cost"] is None else "Cost: {cost}",
    ]
    return [line.format_map(report) for line in lines]
