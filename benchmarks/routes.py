"""Every page, API call and command, over a round's life, at two sizes."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import product
from statistics import median
from typing import Any

import typer

from benchmarks import life
from benchmarks.big_sites import LARGE, SMALL, BigSite, big_site
from benchmarks.machine import peak_mib, server_of
from benchmarks.report import Table
from benchmarks.tours import Timings, Tour, pattern, touring
from perilune.cli import app

MOST_GROWTH, MOST_GROWTH_OF_BULK = 2, 12
# These give or change something for every team or every entry.
_BULK = re.compile(
    r"\.csv|\.zip|export|reveal|void|cutoff|announce|close|finalize|apply|backup|restore$"
    r"|verify$|Rescor|Fix|Pack|pause|resume|leak|manage (teams|entries|moves)"
)
_SETTINGS = {"token_rate": 10**6, "allow_private_webhooks": 1}
_PROCESSES = {"demo", "serve", "web", "worker", "sweep"}
_QUERIES = {
    "leaderboard/": ["?page=20", "?search=team-99", "?board=private"],
    "entries/": ["?page=20", "?search=team-99"],
    "teams/": ["?search=team-99"],
}


def growth(repeats: int) -> Table:
    table = Table(
        "Every page, call and command",
        ["What", f"ms at {SMALL:,} teams", f"ms at {LARGE:,}", "Times"],
    )
    (small, *_), (large, memory, untimed) = (_measure(size, repeats) for size in (SMALL, LARGE))
    over: dict[bool, list[str]] = {False: [], True: []}
    for name in sorted(large, key=_order):
        few, many = median(small[name]), median(large[name])
        bulk = bool(_BULK.search(name))
        table.add(f"`{name}`{' †' * bulk}", _ms(few), _ms(many), f"{many / few:.1f}")
        if round(many / few, 1) > (MOST_GROWTH_OF_BULK if bulk else MOST_GROWTH):
            over[bulk].append(name)
    for bulk, wording in (
        (False, f"at most {MOST_GROWTH} times the time"),
        (True, f"at most {MOST_GROWTH_OF_BULK} times for work on every team or entry (†)"),
    ):
        table.goal(wording + f" (rows over: {len(over[bulk])})", not over[bulk])
    table.goal(f"under 200 MiB a web process ({memory:.0f} at the end)", memory < 200)
    if untimed:
        table.notes.append(f"Not timed: {', '.join(f'`{one}`' for one in untimed)}.")
    return table


def _measure(teams: int, repeats: int) -> tuple[Timings, float, list[str]]:
    with big_site(teams, **_SETTINGS) as site, touring(site, repeats) as tour:
        web = _start(site)
        with site.program("big_world") as program:
            routes = program.ask(call="routes")
        values = life.while_open(tour)
        _read_all(tour, routes, values)
        values |= life.rotate(tour)
        _read_all(tour, routes, values)
        values |= life.finish(tour)
        _read_all(tour, routes, values, again="leaderboard|winners|review|flags|^/$|benchmarks")
        life.after_the_results(tour)
        memory = peak_mib(server_of(web))
        operations = site.organizer.read("schema/")["paths"]
    with big_site(teams, **_SETTINGS) as site, touring(site, repeats, tour.timings) as tour:
        _start(site)
        life.after_a_leak(tour)
    expected = {f"{how.upper()} {pattern(path)}" for path in operations for how in operations[path]}
    expected |= {f"perilune {name}" for name in _commands()}
    timed = {pattern(re.sub(r"(?<=exports/).*| \(final\)", "*", one)) for one in tour.timings}
    return tour.timings, memory, sorted(expected - timed)


def _start(site: BigSite) -> int:
    site.query("UPDATE accounts_user SET is_admin = true WHERE username = 'organizer'")
    web, *_ = [site.launch(command) for command in ("web", "worker", "sweep")]
    site.endpoint.ask(delay=0)
    return web.pid


def _read_all(tour: Tour, routes: list[str], values: dict[str, Any], again: str = "^$") -> None:
    """Each that is new, as an entrant if one may and else as the organizer."""
    for route in routes:
        for path in _addresses(route, values):
            known = f"GET {pattern(path)}" in tour.timings
            if not known or re.search(again, path):
                stage = " (final)" * known
                any(tour.read(who, path, stage) for who in (life.ENTRANT, "organizer"))


def _addresses(route: str, values: dict[str, Any]) -> Iterator[str]:
    blanks = re.findall(r"(<(?:\w+:)?(\w+)>)", route)
    if "logout" in route or not all(name in values for _, name in blanks):
        return
    for chosen in product(*(values[name] for _, name in blanks)):
        path = route
        for (blank, _), value in zip(blanks, chosen, strict=True):
            path = path.replace(blank, str(value))
        for query in ("", *_QUERIES.get(f"{path.split('/')[-2]}/" * path.endswith("/"), [])):
            yield path + query


def _commands() -> Iterator[str]:
    for name in typer.main.get_group(app).commands.keys() - _PROCESSES:
        if name in ("manage", "award", "benchmark"):
            for command in import_module(f"perilune.cli.groups.{name}").COMMANDS:
                yield f"{name} {command.__name__.rstrip('_').replace('_', '-')}"
        else:
            yield name


def _order(name: str) -> tuple[bool, bool, list[str]]:
    return name.startswith("perilune"), " /api/" in name, [*name.split()[1:], name]


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f}"
