"""The last minute before a deadline, and judging with more workers."""

import asyncio
import json
import random
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import median, quantiles

from benchmarks import crowds
from benchmarks.big_sites import LARGE, SMALL, BigSite, big_site
from benchmarks.load import reply, request
from benchmarks.machine import peak_mib, server_of
from benchmarks.processes import PATIENCE_SECONDS
from benchmarks.report import Table, progress, spread
from benchmarks.worlds import Answers, fresh_description
from tests.support.machine import eventually

ON_TIME, LATE, DESCRIPTIONS = 2000, 200, 40
# Between a client's last byte and the server's stamp. Either answer is right inside it.
DOUBT_SECONDS = 0.25
SLOW_SECONDS, IN_FLIGHT, ENTRIES = 0.5, 64, 16
_PENDING = "SELECT 1 FROM judging_evaluation WHERE scored IS NULL AND split = 'public' LIMIT 1"


@dataclass
class Sending:
    team: int
    answers: Answers
    at: float  # Seconds after the close: first as planned, and then as it was.
    status: int = 0
    id: str = ""
    wait: float = 0


def deadline(repeats: int) -> Table:
    table = Table(
        f"{ON_TIME:,} of {LARGE:,} teams submit at the deadline, and {LATE} after it",
        ["Half of them in the last", "Accepted", "Refused as late", "5xx", "Wrong"],
    )
    table.columns += ["Answer in s, median and 99th", "All scored after", "Web MiB"]
    faults = 0
    for crush in (30, 5):
        with big_site(LARGE, judge_concurrency=256) as site:
            cells = _rush(site, crush, table.notes)
        table.add(f"{crush} s", *cells)
        faults += cells[2] + cells[3]
    table.goal(
        f"each entry sent {DOUBT_SECONDS} s in time scored once, none late, and no 5xx", not faults
    )
    return table


def workers(repeats: int) -> Table:
    table = Table(
        f"More workers, {IN_FLIGHT} calls in flight each and {SLOW_SECONDS} s a call",
        ["Workers", "Verdicts/s", "Times one worker", "Of calls in flight ÷ latency"],
    )
    alone = 0.0
    for count in (1, 2, 4):
        with big_site(SMALL, judge_concurrency=IN_FLIGHT) as site:
            for command in ("web", "sweep", *["worker"] * count):
                site.launch(command)
            _judged(site, 2 * count, delay=0.05)  # Pays for the workers' imports.
            rates = [_judged(site, ENTRIES * count, SLOW_SECONDS) for _ in range(repeats)]
        alone = alone or median(rates)
        share = median(rates) / (count * IN_FLIGHT / SLOW_SECONDS)
        table.add(count, spread(rates), f"{median(rates) / alone:.2f}", f"{share:.0%}")
    return table


def _judged(site: BigSite, entries: int, delay: float) -> float:
    site.endpoint.ask(delay=delay)
    sendings = [Sending(n, site.world.answers(c0=fresh_description()), 0) for n in range(entries)]
    started = time.time()
    asyncio.run(_send(site, sendings, started))
    eventually(lambda: not site.query(_PENDING), PATIENCE_SECONDS, 0.1)
    seconds, calls = time.time() - started, site.endpoint.tally().calls
    if _wrongly_scored(site, sendings) or calls > entries * len(site.world.rows["c0"]):
        raise RuntimeError("A score was wrong, or a verdict was bought twice.")
    progress(f"  {calls:,} verdicts in {seconds:.1f} s")
    return calls / seconds


def _rush(site: BigSite, crush: int, notes: list[str]) -> list:
    chance, described = random.Random(crush), [fresh_description() for _ in range(DESCRIPTIONS)]
    times = [-chance.uniform(0, (60, crush)[team % 2]) for team in range(ON_TIME)]
    times += [chance.uniform(0, 2) for _ in range(LATE)]
    sendings = [
        Sending(team, site.world.answers(c0=chance.choice(described)), at)
        for team, at in enumerate(times)
    ]
    # One in ten sends again a second later with the same key, as after a lost answer.
    again = [Sending(one.team, one.answers, one.at + 1) for one in sendings[::10]]
    web = site.launch("web --processes 2")
    for command in ("worker", "worker", "sweep"):
        site.launch(command)
    closes = time.time() + 65
    site.query("UPDATE competition_round SET closes = %s", datetime.fromtimestamp(closes, UTC))
    asyncio.run(_send(site, sendings + again, closes))
    eventually(lambda: not site.query(_PENDING), PATIENCE_SECONDS, 0.5)
    scored = time.time() - closes
    fixed = "SELECT 1 FROM competition_round WHERE finals_fixed IS NOT NULL"
    eventually(lambda: site.query(fixed), PATIENCE_SECONDS, 0.5)

    accepted = [one for one in sendings if one.status == 202]
    finals = site.query(
        "SELECT id::text, final <> '' FROM competition_submission WHERE number > 50"
    )
    faults = {
        "wrongly scored": _wrongly_scored(site, accepted),
        "not stored once as a final": len({(one.id, True) for one in accepted} ^ {*finals}),
        "refused in time": sum(one.at < -DOUBT_SECONDS and one.status != 202 for one in sendings),
        "taken late": sum(one.at > 0 and one.status != 409 for one in sendings),
        "repeated as another": sum(one.id not in ("", sendings[one.team].id) for one in again),
    }
    wrong = sum(faults.values())
    statuses, waits = Counter(one.status for one in sendings), [one.wait for one in sendings]
    early = [-one.at for one in sendings if one.at < 0 and one.status != 202]
    overtook = sum(bool(sendings[one.team].id and not one.id) for one in again)
    notes.append(
        f"At {crush} s: {len(early)} of those refused were sent in time, by at most "
        f"{max(early, default=0):.3f} s. Late repeats that overtook their entry: {overtook}."
        + "".join(f" {count} were {fault}." for fault, count in faults.items() if count)
    )
    return [
        *(f"{statuses[202]:,}", statuses[409], sum(one.status >= 500 for one in sendings + again)),
        *(wrong, f"{median(waits):.2f}, {quantiles(waits, n=100)[-1]:.2f}", f"{scored:.0f} s"),
        f"{peak_mib(server_of(web.pid)):.0f}",
    ]


def _wrongly_scored(site: BigSite, sendings: list[Sending]) -> int:
    sql = (
        "SELECT submission_id::text, points FROM judging_evaluation"
        " WHERE split = 'public' AND submission_id = ANY(%s::uuid[])"
    )
    points = dict(site.query(sql, [one.id for one in sendings]))
    distinct = {one.answers[0]["trigger"]: one.answers for one in sendings}
    right = {text: site.world.expected(one, "public")["points"] for text, one in distinct.items()}
    return sum(points.get(one.id) != right[one.answers[0]["trigger"]] for one in sendings)


async def _send(site: BigSite, sendings: list[Sending], closes: float) -> None:
    async def send(one: Sending) -> None:
        message = request(
            "/api/v1/rounds/marked/submissions/",
            json.dumps({"answers": one.answers}).encode(),
            Authorization=f"Bearer {crowds.token(one.team)}",
            Idempotency_Key=str(closes),
        )
        await asyncio.sleep(closes + one.at - time.time())
        reader, writer = await asyncio.open_connection("127.0.0.1", site.port)
        one.at = time.time() - closes
        writer.write(message)
        one.status, body = await reply(reader)
        one.wait = time.time() - closes - one.at
        one.id = json.loads(body)["id"] if one.status == 202 else ""
        writer.close()

    async with asyncio.timeout(PATIENCE_SECONDS):
        await asyncio.gather(*map(send, sendings))
