"""Remote judging beside inspect_ai's model-graded scorer."""

from functools import partial

from benchmarks.endpoint import Endpoint
from benchmarks.processes import Program, own_python
from benchmarks.remote import IN_FLIGHT
from benchmarks.report import Table, spread
from benchmarks.runs import COLUMNS, Run, cells, ratios, take_turns
from benchmarks.sites import BenchSite
from benchmarks.worlds import fresh_entry, marked_world
from judging.judges.base import Pair

VERSION = "0.3.299"
PEER, OURS = f"inspect_ai {VERSION}", "Perilune, SQLite"
MOST_CHARACTERS = 450


def speed(repeats: int) -> Table:
    table = Table("Beside inspect_ai, 1,200 calls", ["In flight", "System", *COLUMNS, "Times"])
    world = marked_world(public=2, size=300, private=1)
    with Endpoint() as endpoint:
        for in_flight in IN_FLIGHT:
            with endpoint.site(world, in_flight) as site:
                pairs = world.pairs(fresh_entry(world))
                contenders = {
                    PEER: partial(_inspect, endpoint, pairs, in_flight),
                    OURS: partial(_perilune, endpoint, site),
                }
                runs = take_turns(contenders, repeats)
            table.add(in_flight, PEER, *cells(runs[PEER]), "")
            times = spread(ratios(runs[OURS], runs[PEER]), ".1f")
            table.add(in_flight, OURS, *cells(runs[OURS]), times)
    return table


def prompt(_repeats: int) -> Table:
    table = Table("Characters in a call", ["System", "Its own", "With description and text"])
    world = marked_world(public=2, size=15, private=1)
    pairs = world.pairs(entry := fresh_entry(world))
    quoted = sum(len(pair.description) + len(pair.text) for pair in pairs) / len(pairs)
    with Endpoint() as endpoint, endpoint.site(world, 64) as site:
        _inspect(endpoint, pairs, 64)
        theirs = endpoint.seen.characters / endpoint.seen.calls
        endpoint.score(site, [entry])
        ours = endpoint.seen.characters / endpoint.seen.calls
    for name, whole in ((PEER, theirs), ("Perilune", ours)):
        table.add(name, f"{whole - quoted:,.0f}", f"{whole:,.0f}")
    table.goal(f"at most {MOST_CHARACTERS} of our own", ours - quoted <= MOST_CHARACTERS)
    return table


def _perilune(endpoint: Endpoint, site: BenchSite) -> Run:
    return endpoint.score(site, [fresh_entry(site.world)])


def _inspect(endpoint: Endpoint, pairs: list[Pair], in_flight: int) -> Run:
    # A new process each time, so that one run's logs do not count in the next one's memory.
    python = own_python("inspect", f"inspect_ai=={VERSION}", "openai")
    with Program("inspect_scorer", python) as scorer:
        return endpoint.drive(scorer, pairs, in_flight)
