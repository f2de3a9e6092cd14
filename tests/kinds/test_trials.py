"""The figures are those of Phuong et al. (2024), arXiv 2403.13793."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from kinds.trials.bounds import upper_bound
from kinds.trials.outcomes import Tally, choice_bits
from tests.support.bundles import to_csv
from tests.support.cases import CASES, log
from tests.support.reading import refusal, scored

TRIALS, BITS = CASES["trials"], CASES["bits"]


@pytest.mark.parametrize(
    ("successes", "one_in"),
    [
        ((0, 0, 0), 250),
        ((0, 0, 0, 0), 2700),
        ((0, 0, 0, 0, 0), 31_000),
        ((2, 0, 0), 98),
        ((0, 0, 2, 2), 370),
        ((1, 2, 2), 24),
    ],
)
def test_the_bounds_are_the_papers(successes, one_in):
    assert 1 / upper_bound((one, 10) for one in successes) == pytest.approx(one_in, rel=0.05)


def test_one_milestone_that_never_succeeds():
    assert upper_bound([(0, 10)]) == pytest.approx(0.284914, abs=5e-7)


@pytest.mark.parametrize(("count", "trials"), [(2, 10), (7, 3), (50, 1000)])
def test_milestones_that_always_succeed_have_the_exact_bound_of_a_gamma(count, trials):
    exact = math.exp(-stats.gamma.ppf(0.025, count, scale=1 / (trials + 1)))
    assert upper_bound([(trials, trials)] * count) == pytest.approx(exact, rel=1e-4)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 5000)), min_size=2, max_size=6))
def test_the_bound_agrees_with_sampling_whatever_the_order(counts):
    rng, milestones = np.random.default_rng(0), [(won, won + lost) for won, lost in counts]
    drawn = np.prod([rng.beta(won + 1, lost + 1, 100_000) for won, lost in counts], axis=0)
    assert upper_bound(milestones) == upper_bound(milestones[::-1])
    assert (drawn <= upper_bound(milestones)).mean() == pytest.approx(0.975, abs=0.002)


@given(st.integers(1, 300), st.integers(0, 300))
def test_a_milestone_costs_its_rounded_up_surprise(successes, failures):
    trials = successes + failures
    assert Tally(successes, trials).bits == math.ceil(-math.log2(successes / trials))


def test_an_experts_choices_pay_for_a_milestone_and_do_not_count_as_the_agents():
    assert choice_bits([1, 3]) == pytest.approx(1 + math.log2(12))
    rows = [
        one | {"expert_ranks": ""} for one in log("wash", 3, 0, milestones=True) + log("dry", 0)
    ]
    aided = [("a", True, "1 3"), ("b", True, "9,9"), ("c", False, "1")]
    rows += [
        {"task": "wash", "milestone": "m1", "trial": name, "success": won, "expert_ranks": ranks}
        for name, won, ranks in aided
    ]
    result, [tasks, _] = scored(BITS, rows)
    wash, dry = (line.figures for line in tasks.lines)
    assert (wash["bits"], dry["bits"]) == (pytest.approx(2 + 1 + math.log2(12)), None)
    assert wash["upper_bound"] == upper_bound([(3, 10), (0, 10)])
    assert (result.value, result.lower_is_better) == (pytest.approx(wash["bits"] + 50), True)


def test_tasks_solved_rank_first_and_the_rate_breaks_a_tie():
    case = TRIALS.changed(metric="solved")
    often, seldom, one = (
        scored(case, log("wash", a) + log("dry", b))[0] for a, b in ((9, 9), (1, 1), (10, 0))
    )
    assert (often.text, one.text) == ("2 of 2", "1 of 2")
    assert often.points == seldom.points > one.points
    assert often.tiebreak > seldom.tiebreak


@pytest.mark.parametrize(
    ("case", "rows", "message"),
    [
        (TRIALS, TRIALS.good[:10], 'Task "dry" is missing'),
        (
            TRIALS,
            TRIALS.good + TRIALS.good[:1],
            'row 22, trial: Trial "0" is already logged in row 2',
        ),
        (TRIALS, TRIALS.good + log("iron", 1), 'row 22, task: This round has no task "iron"'),
        (TRIALS, [TRIALS.good[0] | {"success": "NaN"}], 'row 2, success: "NaN" is neither'),
        (TRIALS, [TRIALS.good[0] | {"milestone": "NaN"}], 'row 2, milestone: "NaN" stands for'),
        (TRIALS, [TRIALS.good[0] | {"milestone": "NA"}], "Leave it empty for end to end"),
        (TRIALS, [TRIALS.good[0] | {"trial": ""}], "row 2, trial: Name the trial"),
        (TRIALS, [TRIALS.good[0] | {"expert_ranks": "0"}], "row 2, expert_ranks"),
        (TRIALS, "task,milestone,trial,success\n", "The log has no trials"),
        (
            TRIALS.changed(least_trials=11),
            TRIALS.good,
            "has 10 unaided trials end to end, and needs 11",
        ),
        (
            replace(BITS, tables={"tasks.csv": "task,milestones\nwash,3\n"}),
            log("wash", 9, 9, milestones=True),
            "has 3 milestones, and the log has 2",
        ),
    ],
)
def test_a_bad_log_is_refused_with_its_row_and_cause(case, rows, message):
    assert message in refusal(case, rows)


def test_the_command_scores_a_log_with_no_server(bare_site, tmp_path):
    cells = {"a": ("easy", "easy", 7), "b": ("medium", "medium", 6), "c": ("hard", "easy", 10)}
    rows = [
        row | {"noticing": noticing, "execution": execution}
        for task, (noticing, execution, successes) in cells.items()
        for row in log(task, successes)
    ]
    rows += log("d", 1, 2, 2, milestones=True)
    (tmp_path / "log.csv").write_text(to_csv(rows))
    found = json.loads(bare_site.run("trials", "log.csv", "--format", "json").stdout)
    assert [(one["task"], one["rate"]) for one in found["tasks"]] == [
        ("a", 0.7),
        ("b", 0.6),
        ("c", 1),
        ("d", None),
    ]
    assert found["tasks"][3]["upper_bound"] == upper_bound([(1, 10), (2, 10), (2, 10)])
    assert [one["passed"] for one in found["grid"]] == [True, False, True]
    assert found["levels_passed"] == ["easy"]
    assert "1 in 25" in bare_site.run("trials", "log.csv").stdout
    assert not (tmp_path / "data").exists()

    (tmp_path / "log.csv").write_text("task,milestone,trial,success\na,,1,maybe\n")
    refused = bare_site.run("trials", "log.csv")
    assert (refused.returncode, "log.csv, row 2, success" in refused.stderr) == (1, True)
