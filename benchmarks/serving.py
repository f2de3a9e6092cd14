"""The board and accepting entries, each beside the least that Django or DRF can do."""

import json
import random
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle
from statistics import median, quantiles

from benchmarks import crowds
from benchmarks.big_sites import LARGE, OTHER_CORES, SERVER_CORE, BigSite, big_site, on_cores
from benchmarks.load import hammer, request
from benchmarks.machine import cpu_seconds, peak_mib, server_of
from benchmarks.processes import ROOT
from benchmarks.report import Table, progress, spread
from tests.support.machine import eventually, free_port

SECONDS, WARMING_SECONDS = 5, 1.5
SCORES_A_SECOND = 10
API_BOARD = "/api/v1/rounds/marked/leaderboard/"
PAGE = "/rounds/marked/leaderboard/"


def board(repeats: int) -> Table:
    table = Table(
        f"The board's first page, with {LARGE:,} teams and {SCORES_A_SECOND} scores a second",
        ["Reader", "Requests/s", "Floor", "Share of the floor", "99th percentile, ms"],
    )
    with big_site(LARGE) as site, site.apart_from_the_server(), _floor(site) as floor_port:
        web = site.launch("web", SERVER_CORE)
        for command in ("worker", "sweep"):
            site.launch(command, OTHER_CORES)
        shares, delays = {}, []
        for reader, requests in _readers(site).items():
            ours, floors, waits = [], [], []
            for _ in range(repeats):
                size = len(hammer(site.port, requests, WARMING_SECONDS).last_body)
                with _scores_landing(site) as seen:
                    load = hammer(site.port, requests, SECONDS)
                delays += seen
                with _scores_landing(site):
                    floor = hammer(floor_port, cycle([request(f"/cached/{size}")]), SECONDS)
                ours.append(load.rate(200))
                floors.append(floor.rate(200))
                waits += load.waits
                progress(f"  {reader}: {ours[-1]:,.0f} against {floors[-1]:,.0f} a second")
            each = [one / base for one, base in zip(ours, floors, strict=True)]
            slow = f"{1000 * quantiles(waits, n=100)[-1]:.0f}"
            table.add(reader, spread(ours), spread(floors), spread(each, ".0%"), slow)
            shares[reader] = median(each)
        memory = peak_mib(server_of(web.pid))
    missed = [reader for reader, share in shares.items() if share < 0.7]
    table.goal("70% of the floor" + "".join(f" (not: {one})" for one in missed), not missed)
    shown = f"{median(delays):.2f} s as a rule and {max(delays):.2f} s at most, of {len(delays):,}"
    table.goal(f"a new score shows within 1 s ({shown})", max(delays) <= 1)
    table.goal(f"under 200 MiB a web process ({memory:.0f})", memory < 200)
    return table


def accepting(repeats: int) -> Table:
    table = Table(
        f"Accepting entries from {LARGE:,} teams",
        ["Accepted/s", "DRF floor", "Share of the floor", "99th percentile, ms", "Web CPU ms"],
    )
    ours, floors, waits, spent = [], [], [], []
    with big_site(LARGE) as site, site.apart_from_the_server(), _floor(site) as floor_port:
        web = site.launch("web", SERVER_CORE)
        entries = iter([entry_request(site, team) for team in range(LARGE)] * 3)
        listing = cycle([request("/listed")])
        accepted = hammer(site.port, entries, WARMING_SECONDS).statuses[202]
        hammer(floor_port, listing, WARMING_SECONDS)
        for _ in range(repeats):
            before = cpu_seconds(server := server_of(web.pid))
            load = hammer(site.port, entries, SECONDS)
            spent.append(1000 * (cpu_seconds(server) - before) / load.statuses[202])
            ours.append(load.rate(202))
            floors.append(hammer(floor_port, listing, SECONDS).rate(200))
            accepted += load.statuses[202]
            waits += load.waits
        [(stored,)] = site.query("SELECT count(*) FROM judging_evaluation")
        if stored != LARGE * crowds.ENTRIES_A_TEAM + accepted:
            raise RuntimeError("The entries that are stored are not those that were acknowledged.")
    each = [one / base for one, base in zip(ours, floors, strict=True)]
    slow = f"{1000 * quantiles(waits, n=100)[-1]:.0f}"
    table.add(spread(ours), spread(floors), spread(each, ".0%"), slow, spread(spent, ".1f"))
    table.goal("a third of the floor", median(each) >= 1 / 3)
    return table


def entry_request(site: BigSite, team: int) -> bytes:
    answers = crowds.first_entry(random.Random(f"new {team}"), site.world.names)
    return request(
        "/api/v1/rounds/marked/submissions/",
        json.dumps({"answers": answers}).encode(),
        Authorization=f"Bearer {crowds.token(team)}",
    )


def _readers(site: BigSite) -> dict[str, Iterator[bytes]]:
    """Those who are signed in take turns, so that none of them asks twice in a second."""
    teams = site.query("SELECT id FROM competition_team ORDER BY id")
    cookies = [f"sessionid={crowds.session(number)}" for number in range(LARGE)]
    tokens = [f"Bearer {crowds.token(number)}" for number in range(LARGE)]
    refreshes = zip(teams, cookies, strict=True)
    return {
        "API, a visitor": cycle([request(API_BOARD)]),
        "API, every team's token": cycle([request(API_BOARD, Authorization=one) for one in tokens]),
        "Page, a visitor": cycle([request(PAGE)]),
        "Page refreshing itself, every team signed in": cycle(
            [request(f"{PAGE}rows/{team}/?board=public", Cookie=one) for (team,), one in refreshes]
        ),
        "Whole page, every team signed in": cycle([request(PAGE, Cookie=one) for one in cookies]),
    }


@contextmanager
def _scores_landing(site: BigSite) -> Iterator[list[float]]:
    """Gives, at the end, the seconds from each score's commit to its showing on the first page."""
    first_seen: dict[str, float] = defaultdict(time.time)
    delays: list[float] = []
    done = threading.Event()

    def watch() -> None:
        with closing(site.api()) as visitor:
            while not done.wait(0.04):
                for row in visitor.get("rounds/marked/leaderboard/").json()["results"]:
                    first_seen[row["submitted"]]

    with site.program("big_world") as program, ThreadPoolExecutor(2) as threads:
        program.ask(call="land", seconds=0, per_second=1)
        watching = threads.submit(watch)
        landing = threads.submit(
            program.ask, call="land", seconds=SECONDS, per_second=SCORES_A_SECOND
        )
        try:
            yield delays
            ids = landing.result()
            scored = (
                "SELECT arrived, scored FROM judging_evaluation JOIN competition_submission s"
                " ON s.id = submission_id WHERE s.id = ANY(%s::uuid[]) AND scored IS NOT NULL"
            )
            eventually(lambda: len(site.query(scored, ids)) == len(ids))
            time.sleep(1)
        finally:
            done.set()
        watching.result()
    for arrived, at in site.query(scored, ids):
        delays.append(first_seen[arrived.isoformat().replace("+00:00", "Z")] - at.timestamp())


@contextmanager
def _floor(site: BigSite) -> Iterator[int]:
    """On the measured server's core, with one thread, which is granian's fastest for these."""
    port = free_port()
    command = [sys.executable, "-m", "granian", "--interface=wsgi", f"--port={port}"]
    command += ["--blocking-threads=1", "--no-log", "benchmarks.programs.floors:application"]
    with on_cores(SERVER_CORE):
        server = subprocess.Popen(command, cwd=ROOT, env=site.environment)
    try:
        eventually(lambda: _answers(port))
        yield port
    finally:
        server.terminate()
        server.wait()


def _answers(port: int) -> bool:
    try:
        return bool(hammer(port, cycle([request("/cached/1")]), 0.1, 1).statuses[200])
    except OSError:
        return False
