"""The register of benchmarks: how each has fared."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Prefetch, Q, QuerySet

from competition.models import Benchmark, Repute, Round, State
from competition.models.rounds import PUBLISHED
from competition.selectors.benchmarks import listed_benchmark
from judging.selectors.checkups import bar_of
from kinds.results import Result
from leaderboard.rules import earns_a_prize
from leaderboard.selectors.boards import Board, Row, current_split
from leaderboard.selectors.prizes import totals_by_currency


@dataclass(frozen=True)
class Best:
    round: Round
    row: Row
    baseline: Result

    @property
    def closed(self) -> float:
        """The share of the distance from the baseline to a perfect score."""
        distance = self.baseline.possible - self.baseline.points
        return (self.row.result.points - self.baseline.points) / max(distance, 1)

    @property
    def beats_the_margin(self) -> bool:
        return earns_a_prize(self.row.result, self.baseline, bar_of(self.round))


@dataclass(frozen=True)
class Listing:
    benchmark: Benchmark
    rounds: list[Round]
    best: Best | None
    paid: list[tuple[str, Decimal]]
    standing: Repute
    reason: str


def with_teams_and_awards(rounds: QuerySet[Round]) -> QuerySet[Round]:
    # Teams that have joined: a count of those that have entered would see through a freeze.
    counted = rounds.annotate(team_count=Count("teams", filter=Q(teams__baseline=False)))
    return counted.prefetch_related("awards__team", "carried_out").defer("overview")


def with_rounds(benchmarks: QuerySet[Benchmark]) -> QuerySet[Benchmark]:
    rounds = Round.objects.filter(stored_state__in=PUBLISHED).order_by("-closes", "slug")
    return benchmarks.prefetch_related(Prefetch("rounds", with_teams_and_awards(rounds)))


def listing_of(slug: str) -> Listing:
    return listing(with_rounds(Benchmark.objects.all()).get(pk=listed_benchmark(slug).pk))


def listing(benchmark: Benchmark) -> Listing:
    """For a benchmark from `with_rounds`."""
    rounds = list(benchmark.rounds.all())
    finished = [round for round in rounds if round.state == State.FINAL]
    running = [round for round in rounds if not round.over]
    # A public score decides nothing, so it stands here only until there is a final one.
    bests = [best for best in map(best_of, finished or running) if best]
    best = max(bests, key=lambda one: one.closed, default=None)
    standing, reason = Repute.CANDIDATE, "No round has put it to the test yet."
    if benchmark.standing:
        standing, reason = Repute(benchmark.standing), benchmark.reason
    elif running:
        standing, reason = Repute.UNDER_TEST, f"{running[0].title} is under way."
    elif won := next((one for one in bests if one.beats_the_margin), None):
        standing = Repute.UNDER_TEST
        reason = (
            f"A team reached {won.row.result.text}. Whether by a shortcut has not been decided."
        )
    elif best:
        standing, reason = Repute.HELD, "No team has beaten the baseline by the margin."
    paid = [(one.currency, one.paid) for one in totals_by_currency(rounds) if one.paid]
    return Listing(benchmark, rounds, best, paid, standing, reason)


def best_of(round: Round) -> Best | None:
    board = Board(round, current_split(round), trusted=True)
    return next((Best(round, row, board.baseline) for row in board[:1] if board.baseline), None)
