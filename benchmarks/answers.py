"""A large answer file, beside pandas and scikit-learn on the same file and key."""

import random
import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median
from typing import Any

from benchmarks.processes import Program, own_python
from benchmarks.report import Table, spread
from benchmarks.sites import BenchSite, open_site, set_ups
from competition.bundle import read_bundle
from kinds.archives import folder_files
from kinds.tables.sheets import Sheet
from tests.support.api import expect
from tests.support.cases import CASES, Case

ROWS, GOAL = 100_000, 3
READ = "Read, checked and scored"
REQUIREMENTS = ("pandas", "scikit-learn")


def speed(repeats: int) -> Table:
    columns = ["Metric", "Timed", "Perilune, ms", "pandas and scikit-learn, ms", "Ratio"]
    table, ratios = Table(f"An answer file of {ROWS:,} rows", columns), []
    with Program("pandas_scorer", own_python("pandas", *REQUIREMENTS)) as baseline:
        for metric in ("accuracy", "auc"):
            case, text = _made_up(metric)
            for set_up in set_ups():
                with open_site(case, set_up) as site:  # type: ignore[arg-type]
                    for name, content in (case.files() | {"entry.csv": text}).items():
                        (site.folder / name).write_text(content)
                    ways = {f"POST to score, {set_up}": _through_the_api(site, case, text)}
                    if set_up == set_ups()[0]:
                        ways = {READ: _in_process(site)} | ways
                    for name, ours in ways.items():
                        mine, theirs = _in_turns(ours, baseline, site, metric, 2 * repeats + 1)
                        each = [a / b for a, b in zip(mine, theirs, strict=True)]
                        table.add(metric, name, spread(mine), spread(theirs), spread(each, ".1f"))
                        ratios += [median(each)] * (name == READ)
    table.goal(f"read and scored within {GOAL} times", max(ratios) <= GOAL)
    table.notes.append("A POST also sends the file and stores it, which the baseline does not.")
    return table


def _made_up(metric: str) -> tuple[Case, str]:
    """All but two of the ids are public, so that one entry scores the whole file."""
    chance = random.Random(0)
    truth = [(f"item-{n}", n % 2 == 1 if n < 2 else chance.random() < 0.3) for n in range(ROWS)]
    key = "".join(
        f"{item},{'private' if n < 2 else 'public'},{'yes' if yes else 'no'}\n"
        for n, (item, yes) in enumerate(truth)
    )
    scores = [(item, chance.gauss(yes, 1)) for item, yes in chance.sample(truth, ROWS)]
    rows = (f"{i},{s if metric == 'auc' else 'yes' if s > 0.5 else 'no'}\n" for i, s in scores)
    case = replace(
        CASES[metric].changed(daily_limit=1000), tables={"key.csv": f"id,split,answer\n{key}"}
    )
    return case, "id,answer\n" + "".join(rows)


def _in_process(site: BenchSite) -> Callable[[], float]:
    bundle = read_bundle(folder_files(site.folder), None)
    kind, parts = bundle.round.scorer, bundle.test_set.copies
    public = [part for part in parts if part.split == "public"]

    def score() -> float:
        with (site.folder / "entry.csv").open("rb") as file:
            answers = kind.read_entry(Sheet("entry.csv", file), parts, parts)
        return kind.score(answers, public).score

    return score


def _through_the_api(site: BenchSite, case: Case, text: str) -> Callable[[], float]:
    path, files = f"rounds/{case.slug}/submissions/", {"file": ("entry.csv", text.encode())}
    return lambda: expect(202, site.entrants[0].post(path, files=files))["public"]["score"]


def _in_turns(
    ours: Callable[[], float], baseline: Program, site: BenchSite, metric: str, runs: int
) -> tuple[list[float], list[float]]:
    """In milliseconds, after a run of each that pays for imports and reads the key."""
    files: dict[str, Any] = {name: str(site.folder / f"{name}.csv") for name in ("key", "entry")}
    mine, theirs = [], []
    for _ in range(runs + 1):
        started = time.perf_counter()
        value = ours()
        mine.append(1000 * (time.perf_counter() - started))
        found = baseline.ask(metric=metric, **files)
        theirs.append(1000 * found["seconds"])
        if abs(value - found["value"]) > 1e-12:
            raise RuntimeError(f"Perilune gives {value}, and scikit-learn {found['value']}.")
    return mine[1:], theirs[1:]
