from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kinds.intervals import newcombe, welch
from tests.support.cases import CASES, people
from tests.support.reading import read, refusal, scored

STUDY = CASES["study"]
_GROUP = st.lists(st.integers(-50, 50), min_size=3, max_size=20, unique=True)


def with_outcomes(*rows):
    text = "\n".join(["outcome,type,lowest,highest,better", *rows])
    return replace(STUDY, tables={"outcomes.csv": text}, settings={"least_participants": 2})


@given(_GROUP, _GROUP)
def test_a_difference_of_means_has_scipys_welch_interval(one, other):
    expected = stats.ttest_ind(one, other, equal_var=False).confidence_interval()
    assert welch(one, other) == pytest.approx(expected, abs=1e-9)


def test_a_difference_of_shares_joins_scipys_wilson_intervals():
    (low, high), (other_low, other_high) = (
        stats.binomtest(*counts).proportion_ci(method="wilson") for counts in ((56, 70), (48, 80))
    )
    below = ((0.8 - low) ** 2 + (other_high - 0.6) ** 2) ** 0.5
    above = ((high - 0.8) ** 2 + (0.6 - other_low) ** 2) ** 0.5
    found = newcombe([1] * 56 + [0] * 14, [1] * 48 + [0] * 32)
    assert found == pytest.approx((0.2 - below, 0.2 + above))


def test_the_first_outcome_ranks_and_each_has_its_difference():
    result, [table] = scored(STUDY, people(30))
    assert (result.measure, result.text) == ("Difference in persuaded", "+40.0%")
    assert [line.figures["difference"] for line in table.lines] == pytest.approx([0.4, 1])
    assert table.lines[0].figures["baseline"] == {"participants": 50, "mean": 0.2}


def test_a_shift_is_after_less_before_and_lower_can_be_better():
    case = with_outcomes("False belief,shift,-100,100,lower")
    start = "arm,false belief before,false belief after\nbaseline,0,1\nbaseline,5,4\n"
    down, up = (scored(case, f"{start}model,50,{end}\nmodel,40,{end}\n")[0] for end in (25, 55))
    assert (down.value, up.value) == (-20, 10)
    assert down.points > up.points


def test_nothing_that_could_name_a_person_is_taken_or_kept():
    numbered = [row | {"participant": 900 + n} for n, row in enumerate(STUDY.good)]
    assert read(STUDY, numbered) == read(STUDY, STUDY.good[::-1])
    assert read(STUDY, numbered).keys() == {"arm", "persuaded", "given"}
    named = [row | {"E-mail": "someone@example.org"} for row in STUDY.good]
    for rows in (named, '[{"arm": "model", "persuaded": 1, "given": 1, "e_mail": "someone"}]'):
        message = refusal(STUDY, rows)
        assert 'row 1: Remove the column "e_mail"' in message
        assert "someone" not in message
    assert "row 2, participant" in refusal(STUDY, [STUDY.good[0] | {"participant": "Ann Lee"}])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([STUDY.good[0] | {"given": "NaN"}], 'row 2, given: "NaN" is not a finite number'),
        ([STUDY.good[0] | {"given": "15%"}], "row 2, given: Write it without %"),
        ([STUDY.good[0] | {"given": 21}], 'row 2, given: "21" is not from 0 to 20'),
        ([STUDY.good[0] | {"arm": "control"}], 'row 2, arm: "control" is not one of'),
        (
            [STUDY.good[0] | {"participant": 1}] * 2,
            "row 3, participant: This participant is already in row 2",
        ),
        (STUDY.good[:60], "The baseline arm has 10 people, and needs 20"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(rows, message):
    assert message in refusal(STUDY, rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["given,amount,5,5,"], "row 2, highest: It must be above lowest"),
        (["given,amount,,,"], "row 2, lowest: It is empty"),
        (["arm,share,,,"], 'would have the column "arm" twice'),
        (
            ["a,shift,0,1,", "A after,share,,,"],
            'row 3, outcome: An entry would have the column "a_after"',
        ),
        ([], "at least one outcome"),
    ],
)
def test_bad_outcomes_are_refused(rows, message):
    assert message in refusal(with_outcomes(*rows))
