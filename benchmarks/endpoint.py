"""The stand-in provider, and runs against it whose outcome is checked."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from benchmarks.processes import Program
from benchmarks.runs import Run, timed
from benchmarks.sites import SQLITE, BenchSite, open_site
from benchmarks.worlds import Answers, BenchWorld
from judging.judges.base import Pair
from tests.support.provider import fits

DELAY = 0.2
MODEL = "test-model"


@dataclass(frozen=True)
class Tally:
    """What the endpoint has seen since it was last asked."""

    url: str
    calls: int
    calls_by_description: dict[str, int]
    characters: int


class Endpoint(Program):
    def __init__(self) -> None:
        super().__init__("provider")
        self.seen = self.tally()
        self.url = self.seen.url
        self.busiest = 0.0

    def tally(self) -> Tally:
        return Tally(**self.ask(delay=DELAY))

    def site(
        self, world: BenchWorld, in_flight: int, set_up: str = SQLITE, teams: int = 1
    ) -> AbstractContextManager[BenchSite]:
        return open_site(world, set_up, teams, url=self.url, model=MODEL, concurrency=in_flight)

    def score(self, site: BenchSite, entries: list[Answers], poll: float = 0.05) -> Run:
        self.tally()
        own, (run, results) = timed(self.pid, 0, lambda: site.score(entries, poll))
        self.busiest = max(self.busiest, own.cpu_seconds / own.seconds)
        self.seen = self.tally()
        if results != [site.world.expected(answers, "public") for answers in entries]:
            raise RuntimeError("Perilune gave a wrong score.")
        return run

    def drive(self, client: Program, pairs: list[Pair], in_flight: int) -> Run:
        """Has a baseline judge the pairs, after a few that pay for its imports."""
        target = {"url": self.url, "model": MODEL, "in_flight": in_flight}
        client.ask(pairs=pairs[:2], **target)
        self.tally()
        run, verdicts = timed(client.pid, len(pairs), lambda: client.ask(pairs=pairs, **target))
        self.seen = self.tally()
        if verdicts != [fits(*pair) for pair in pairs] or self.seen.calls != len(pairs):
            raise RuntimeError("The baseline did not make one call and one right verdict a pair.")
        return run
