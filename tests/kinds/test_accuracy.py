import pytest

from kinds.accuracy import balanced_accuracy


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((3, 4, 1, 4), 0.5),
        ((0, 1, 99, 99), 0.5),
        ((3, 4, 0, 0), 0.75),
        ((0, 0, 1, 4), 0.25),
        ((0, 0, 0, 0), None),
    ],
)
def test_each_class_that_is_present_weighs_the_same(counts, expected):
    assert balanced_accuracy(*counts) == expected
