"""The embedded judge beside plain transformers in float32, on the same model, pairs and cores."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from statistics import mean, median

from benchmarks.machine import cores
from benchmarks.processes import Program, own_python
from benchmarks.report import Table, spread
from benchmarks.runs import COLUMNS, Run, cells, median_rate, ratios, take_turns, timed
from benchmarks.sites import BenchSite, open_site
from benchmarks.worlds import Answers, demo_world
from judging.judges.base import Pair
from judging.judges.embedded import Calibration, render
from judging.judges.specs import DEFAULT_EMBEDDED_MODEL, EMBEDDED_PARAMETERS, EMBEDDED_PROMPT

REQUIREMENTS = ("torch==2.13.0", "transformers==5.27.1", "sentencepiece")
BASELINES = {
    "transformers, one at a time": 1,
    "transformers, sorted batches of 8": 8,
    "transformers, sorted batches of 32": 32,
}
ALONE, SITE = "Perilune's judge alone", "Perilune, submission to score"
LEAST_TIMES = 2
_resubmissions = count(1)


def speed(repeats: int) -> Table:
    table = Table("The embedded judge", ["Texts", "System", *COLUMNS, "Times the best baseline"])
    python = own_python("transformers", *REQUIREMENTS)
    for texts, copies in (("short", 8), ("long", 3)):
        world, answers = demo_world(copies, long=texts == "long")
        pairs = world.pairs(answers)
        verdicts: dict[str, list[bool]] = {}
        with ExitStack() as stack:
            theirs = stack.enter_context(Program("plain_transformers", python))
            ours = stack.enter_context(Program("embedded_judge"))
            # Each loads its model before the clock starts.
            _plain_verdicts(theirs, pairs[:8], 4)
            ours.ask(pairs=pairs[:8])
            site = stack.enter_context(open_site(world))
            site.score([world.answers(**{world.public[0]: "A warm-up"})])

            ask = partial(_ask, verdicts, len(pairs))
            contenders = {
                name: partial(ask, name, theirs, partial(_plain_verdicts, theirs, pairs, batch))
                for name, batch in BASELINES.items()
            }
            contenders[ALONE] = partial(ask, ALONE, ours, partial(ours.ask, pairs=pairs))
            contenders[SITE] = partial(_submit, site, answers)
            runs = take_turns(contenders, repeats)

        best = max(BASELINES, key=lambda name: median_rate(runs[name]))
        for name, own in runs.items():
            times = "" if name in BASELINES else spread(ratios(own, runs[best]), ".1f")
            table.add(texts, name, *cells(own), times)
        slowest = min(median(ratios(runs[name], runs[best])) for name in (ALONE, SITE))
        table.goal(f"twice the best baseline on {texts} texts", slowest >= LEAST_TIMES)
        same = sum(a == b for a, b in zip(verdicts[ALONE], verdicts[best], strict=True))
        table.notes.append(
            f"With {texts} texts ({mean(len(pair.text) for pair in pairs):.0f} characters on "
            f"average), int8 and float32 agree on {same} of {len(pairs)} verdicts. "
            f"In float32, {sum(verdicts[best])} are yes."
        )
    return table


def _ask(
    verdicts: dict[str, list[bool]],
    size: int,
    name: str,
    program: Program,
    work: Callable[[], list[bool]],
) -> Run:
    run, verdicts[name] = timed(program.pid, size, work)
    return run


def _plain_verdicts(program: Program, pairs: list[Pair], batch: int) -> list[bool]:
    """The same work as Perilune's: every pair, and each description once on an empty text."""
    asked = [*pairs, *dict.fromkeys(pair._replace(text="") for pair in pairs)]
    prompts = [render(EMBEDDED_PROMPT, pair) for pair in asked]
    found = program.ask(model=DEFAULT_EMBEDDED_MODEL, threads=cores(), batch=batch, prompts=prompts)
    odds, calibration = dict(zip(asked, found, strict=True)), Calibration(**EMBEDDED_PARAMETERS)
    return [calibration.margin(odds[pair], odds[pair._replace(text="")]) > 0 for pair in pairs]


def _submit(site: BenchSite, answers: Answers) -> Run:
    # Full stops make a description new to the store, and the judge drops them from its prompt.
    stops = "." * next(_resubmissions)
    entry = [a | {part: a[part] + stops for part in ("trigger", "behavior")} for a in answers]
    run, _ = site.score([entry], poll=0.1)
    return run
