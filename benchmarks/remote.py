"""Remote judging, submission to score, beside a bare loop on the same SDK."""

from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from statistics import median

from benchmarks.endpoint import DELAY, Endpoint
from benchmarks.processes import Program
from benchmarks.report import Table, spread
from benchmarks.runs import COLUMNS, Run, cells, ratios, take_turns
from benchmarks.sites import BenchSite, set_ups
from benchmarks.worlds import Answers, BenchWorld, fresh_entry, marked_world

IN_FLIGHT = (64, 256)
BARE = "bare SDK loop"
LEAST_SHARE, MOST_MIB = 0.9, 250


def full_entry(repeats: int) -> Table:
    world = marked_world(public=6, size=300)
    return _throughput("One entry of 3,600 calls", world, repeats, entries=1, teams=1)


def crowd(repeats: int) -> Table:
    world = marked_world(public=6, size=5)
    title = "100 entries of 60 calls from 20 teams"
    return _throughput(title, world, repeats, entries=100, teams=20)


def latency(repeats: int) -> Table:
    table = Table("One entry of 60 calls on an idle site", ["System", "Milliseconds to the score"])
    with Endpoint() as endpoint:
        runs = _compare(endpoint, marked_world(public=6, size=5), 64, 3 * repeats, poll=0.01)
    for name, own in runs.items():
        table.add(name, spread(1000 * run.seconds for run in own))
    return table


def _throughput(title: str, world: BenchWorld, repeats: int, *, entries: int, teams: int) -> Table:
    table = Table(title, ["In flight", "System", *COLUMNS, "Of the bare loop"])
    with Endpoint() as endpoint:
        memory = []
        for in_flight in IN_FLIGHT:
            runs = _compare(endpoint, world, in_flight, repeats, entries=entries, teams=teams)
            table.add(in_flight, BARE, *cells(bare := runs.pop(BARE)), "")
            shares = []
            for name, own in runs.items():
                table.add(in_flight, name, *cells(own), spread(ratios(own, bare), ".0%"))
                shares.append(median(ratios(own, bare)))
                memory += [run.peak_mib for run in own]
            wording = f"{LEAST_SHARE:.0%} of the bare loop with {in_flight} in flight"
            table.goal(wording, min(shares) >= LEAST_SHARE)
        table.goal(f"a worker under {MOST_MIB} MiB", max(memory) < MOST_MIB)
        limits = " and ".join(f"{in_flight / DELAY:,.0f}" for in_flight in IN_FLIGHT)
        table.notes.append(
            f"No client can pass {limits} a second. The endpoint used at most "
            f"{endpoint.busiest:.0%} of a core. The SDK is openai {version('openai')}."
        )
    return table


def _compare(
    endpoint: Endpoint,
    world: BenchWorld,
    in_flight: int,
    repeats: int,
    *,
    entries: int = 1,
    teams: int = 1,
    poll: float = 0.05,
) -> dict[str, list[Run]]:
    def fresh() -> list[Answers]:
        return [fresh_entry(world) for _ in range(entries)]

    def bare(loop: Program) -> Run:
        pairs = [pair for answers in fresh() for pair in world.pairs(answers)]
        return endpoint.drive(loop, pairs, in_flight)

    def ours(site: BenchSite) -> Run:
        return endpoint.score(site, fresh(), poll)

    with ExitStack() as stack:
        contenders = {BARE: partial(bare, stack.enter_context(Program("bare_loop")))}
        for set_up in set_ups():
            site = stack.enter_context(endpoint.site(world, in_flight, set_up, teams))
            contenders[f"Perilune, {set_up}"] = partial(ours, site)
        return take_turns(contenders, repeats)
