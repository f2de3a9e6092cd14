"""Coverage, by seeded simulation. A team solves each of 14 copies of 300 examples, or not."""

import numpy as np
import pytest
from scipy import stats

from leaderboard import statistics

COPIES, SIZE, NO_RULE, SOLVED = 14, 300, 2 / 3, 0.95
SIZES = [SIZE] * COPIES
BASELINE = [200] * COPIES
RUNS = 2000


def entry(draw, solve_rate):
    solved = draw.random(COPIES) < solve_rate
    return np.where(solved, draw.binomial(SIZE, SOLVED, COPIES), 200).tolist()


def truth(solve_rate):
    return NO_RULE + solve_rate * (SOLVED - NO_RULE)


def covered(ends, value):
    return ends[0] <= value <= ends[1]


def coverage(solve_rate):
    """Of every interval, of those that are shown, and of one that takes examples as independent."""
    draw = np.random.default_rng(0)
    every, shown, naive = [], [], []
    for points in (entry(draw, solve_rate) for _ in range(RUNS)):
        every.append(covered(statistics.interval(points, SIZES), truth(solve_rate)))
        if statistics.compare(points, BASELINE, SIZES).interval:
            shown.append(every[-1])
        score = sum(points) / sum(SIZES)
        naive.append(
            abs(score - truth(solve_rate)) <= 1.96 * (score * (1 - score) / sum(SIZES)) ** 0.5
        )
    return np.mean(every), shown, np.mean(naive)


@pytest.mark.parametrize("solve_rate", [0.3, 0.5, 0.7])
def test_shown_intervals_cover_the_true_score_and_unclustered_ones_would_not(solve_rate):
    _, shown, naive = coverage(solve_rate)
    assert np.mean(shown) >= 0.91
    assert naive < 0.45


def test_where_few_copies_are_solved_coverage_is_poor_so_no_interval_is_shown():
    every, shown, _ = coverage(0.05)
    assert 0.47 < every < 0.55
    assert len(shown) < 0.002 * RUNS


def test_equally_good_teams_are_seldom_told_apart():
    draw = np.random.default_rng(1)
    tests = [statistics.compare(entry(draw, 0.5), entry(draw, 0.5), SIZES) for _ in range(RUNS)]
    assert 0.03 < np.mean([one.p is not None and one.p < 0.05 for one in tests]) < 0.07


def test_the_plausible_ranks_hold_the_true_one():
    draw, rates, held, widths = np.random.default_rng(2), np.linspace(0.9, 0.05, 10), [], []
    for _ in range(200):
        teams = [entry(draw, rate) for rate in rates]
        ranges = list(map(statistics.Crowd(teams, SIZES).plausible_ranks, teams))
        held += [covered(ends, rank) for rank, ends in enumerate(ranges, start=1)]
        widths += [worst - best + 1 for best, worst in ranges]
    assert np.mean(held) >= 0.95
    assert np.mean(widths) < 7


def test_with_equal_copies_it_is_scipys_t_interval_and_paired_test():
    draw = np.random.default_rng(3)
    one, other = (draw.integers(150, 290, COPIES) for _ in range(2))
    expected = stats.ttest_1samp(one / SIZE, 0).confidence_interval()
    assert statistics.interval(one, SIZES) == pytest.approx(tuple(expected))
    paired, found = stats.ttest_rel(one / SIZE, other / SIZE), statistics.compare(one, other, SIZES)
    assert (found.p, *found.interval) == pytest.approx(
        (paired.pvalue, *paired.confidence_interval())
    )


def test_under_five_differing_copies_each_gain_is_given_instead():
    found = statistics.compare([260, 200, 190, *BASELINE[3:]], BASELINE, SIZES)
    assert (found.interval, found.p, found.gains) == (None, None, [(0, 60), (2, -10)])
