from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinds.results import Result
from leaderboard.rules import Candidate, choose_finals, points_for_a_prize


def chosen(points_oldest_first, picked=(), slots=2):
    entries = [
        Candidate(n, n in picked, (points, 0)) for n, points in enumerate(points_oldest_first)
    ]
    return [final.id for final in choose_finals(entries[::-1], slots)]


@pytest.mark.parametrize(
    ("points", "picked", "slots", "finals"),
    [
        ([5, 9, 1], (), 2, [2, 1]),
        ([5, 9, 1], (), 1, [2]),
        ([9, 9, 1], (), 2, [2, 1]),
        ([5, 1, 9], (), 2, [2, 0]),
        ([5, 9, 1], (0,), 2, [0, 2]),
        ([5, 9, 1], (2,), 2, [2, 1]),
        ([5, 9, 1], (0, 1), 2, [1, 0]),
        ([5], (), 2, [0]),
    ],
)
def test_finals_are_the_picks_then_the_latest_then_the_best(points, picked, slots, finals):
    assert chosen(points, picked, slots) == finals


@given(st.lists(st.integers(0, 5), min_size=1, max_size=9), st.integers(1, 4), st.data())
def test_every_slot_is_filled_once_and_no_pick_is_dropped(points, slots, data):
    picked = data.draw(st.sets(st.integers(0, len(points) - 1), max_size=slots))
    finals = chosen(points, picked, slots)
    assert len(set(finals)) == len(finals) == min(slots, len(points))
    assert picked <= set(finals)


@given(st.integers(0, 5000), st.integers(1, 5000), st.decimals("0.000001", "1", places=6))
def test_a_prize_takes_exactly_the_margin(baseline, distance, margin):
    needed = points_for_a_prize(Result(baseline, baseline + distance, 0, {}), margin)
    gain = needed - baseline
    assert Fraction(gain - 1, distance) < Fraction(margin) <= Fraction(gain, distance)


def test_edges_of_the_margin():
    assert points_for_a_prize(Result(200, 300, 0, {}), Decimal("0.07")) == 207
    assert points_for_a_prize(Result(200, 300, 0, {}), Decimal(0)) == 0
    assert points_for_a_prize(Result(300, 300, 0, {}), Decimal("0.05")) == 301
