"""The room that a submission's verdicts take in the database."""

from benchmarks.endpoint import Endpoint
from benchmarks.report import Table
from benchmarks.sites import POSTGRES, set_ups
from benchmarks.worlds import fresh_entry, marked_world

COPIES, SIZE, SUBMISSIONS = 20, 300, 200
MOST_BYTES = 10_000


def size(_repeats: int) -> Table:
    table = Table(
        f"Stored verdicts, {COPIES} copies of {SIZE} examples",
        ["Store", "Bytes a submission", "Of which indexes"],
    )
    table.add("one bit a verdict, and nothing else", f"{COPIES * SIZE * 2 // 8:,}", "")
    # All of them public, so that every entry is judged on all of them without closing the round.
    world = marked_world(public=COPIES, size=SIZE, private=1)
    cases = [(set_up, False) for set_up in set_ups()]
    if POSTGRES in set_ups():
        cases.append((POSTGRES, True))
    for set_up, vacuum in cases:
        with Endpoint() as endpoint, endpoint.site(world, 64, set_up, teams=20) as site:
            site.stop()
            site.start("web")
            site.submit([fresh_entry(world) for _ in range(SUBMISSIONS)])
            with site.program("random_verdicts") as worker:
                stored = worker.ask(vacuum=vacuum)
        if stored["vectors"] != 2 * COPIES * SUBMISSIONS:
            raise RuntimeError(f"Only {stored['vectors']} vectors were stored.")
        store, total = stored["database"], stored["total"] / SUBMISSIONS
        if set_up == POSTGRES:
            store += ", vacuumed as it fills" if vacuum else ", never vacuumed"
        table.add(store, f"{total:,.0f}", f"{stored['indexes'] / SUBMISSIONS:,.0f}")
        table.goal(f"at most {MOST_BYTES // 1000} KB on {store}", total <= MOST_BYTES)
    return table
