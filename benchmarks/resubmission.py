"""What an entry costs when most of its descriptions have been judged before."""

from benchmarks.endpoint import Endpoint
from benchmarks.report import Table
from benchmarks.worlds import fresh_description, fresh_entry, marked_world

SIZE = 300


def calls(_repeats: int) -> Table:
    table = Table("Resubmitting", ["Entry", "Calls at the endpoint", "Descriptions in them"])
    world = marked_world(public=6, size=SIZE)
    first, changed = fresh_entry(world), fresh_description()
    second = [first[0] | {"trigger": changed}, *first[1:]]
    entries = {"the first": first, "the same again": first, "one description changed": second}
    with Endpoint() as endpoint, endpoint.site(world, 256) as site:
        for name, answers in entries.items():
            endpoint.score(site, [answers])
            table.add(name, f"{endpoint.seen.calls:,}", len(endpoint.seen.calls_by_description))
    only_that = endpoint.seen.calls_by_description == {changed: SIZE}
    table.goal("calls for the changed description only", only_that)
    return table
