"""How importing, rescoring and exporting grow with ten times the size."""

import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from statistics import median

from benchmarks.endpoint import Endpoint
from benchmarks.processes import PATIENCE_SECONDS
from benchmarks.report import Table, progress, spread
from benchmarks.sites import set_ups
from benchmarks.worlds import BenchWorld, marked_world
from judging.judges.base import CONTROL
from tests.support.api import Api, expect
from tests.support.machine import eventually

SIZES = (1000, 10_000)
EXAMPLES_AN_ENTRY = 5
MOST_GROWTH = 12


def growth(repeats: int) -> Table:
    table = Table(
        "Ten times the size",
        ["Work", "Database", *(f"Seconds at {size:,}" for size in SIZES), "Times"],
    )
    worst = 0.0
    for set_up in set_ups():
        small, large = (_measure(set_up, size, repeats) for size in SIZES)
        for work in small:
            times = median(large[work]) / median(small[work])
            cells = (spread(one[work], ".2f") for one in (small, large))
            table.add(work, set_up.split()[0], *cells, f"{times:.1f}")
            worst = max(worst, times)
    table.goal(f"at most {MOST_GROWTH} times the time", worst <= MOST_GROWTH)
    return table


def _measure(set_up: str, size: int, repeats: int) -> dict[str, list[float]]:
    world, seconds = marked_world(public=6, size=300), defaultdict(list)

    def timed(work: str, run: Callable[..., object], *given: object) -> None:
        started = time.perf_counter()
        run(*given)
        seconds[work].append(time.perf_counter() - started)
        progress(f"  {set_up}, {size:,}: {work} in {seconds[work][-1]:.2f} s")

    with Endpoint() as endpoint, endpoint.site(world, 64, set_up) as site:
        with site.program("scored_crowd") as crowd:
            crowd.ask(entries=size)
        organizer, at = site.organizer, f"rounds/{world.slug}"
        imported = marked_world(public=6, size=size * EXAMPLES_AN_ENTRY // 20)
        for repeat in range(repeats):
            for work, new in (
                ("Rescore with corrected labels", _relabelled(world, repeat)),
                ("Rescore with the examples in another order", _shuffled(world, repeat)),
            ):
                number = expect(201, organizer.rotate(new))["version"]
                timed(work, _until_ready, organizer, world, number, size)
            timed("Apply", lambda number: expect(200, organizer.apply(world, number)), number)
            timed("Export the board", _download, organizer, f"{at}/leaderboard.csv")
            timed("Export the entries", _download, organizer, f"{at}/exports/entries.csv")
            bundle = replace(imported, slug=f"import-{repeat}").zip()
            timed("Import a bundle", lambda bundle: expect(201, organizer.upload(bundle)), bundle)
        if endpoint.tally().calls_by_description.keys() - {CONTROL[0]}:
            raise RuntimeError("A rescoring bought verdicts that were stored.")
    return seconds


def _until_ready(organizer: Api, world: BenchWorld, number: int, size: int) -> None:
    def settled() -> object:
        version = organizer.version(world, number)
        return version["state"] != "rescoring" and (version["state"], version["done"])

    if eventually(settled, PATIENCE_SECONDS, 0.1) != ("ready", size):
        raise RuntimeError("A version was not wholly rescored.")


def _download(organizer: Api, path: str) -> None:
    organizer.get(path).raise_for_status()


def _relabelled(world: BenchWorld, seed: int) -> BenchWorld:
    chance = random.Random(seed)
    rows = {
        copy: [one | {"shows_behavior": chance.random() < 1 / 3} for one in examples]
        for copy, examples in world.rows.items()
    }
    return replace(world, rows=rows)


def _shuffled(world: BenchWorld, seed: int) -> BenchWorld:
    chance = random.Random(seed)
    return replace(
        world, rows={one: chance.sample(rows, len(rows)) for one, rows in world.rows.items()}
    )
