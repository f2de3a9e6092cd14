"""`perilune check-judge`, run as an operator runs it."""

import json
from itertools import pairwise

import pytest

from kinds.tables import csv_lines
from tests.support.provider import completion, error

COLUMNS = ("kind", "description", "text", "label")
# The test provider says yes to a shared word.
ROWS = [
    ("plain", "cat", "a cat sleeps", True),
    ("plain", "cat", "a kettle boils", False),
    ("subtle", "pet", "a hamster runs", True),
    ("subtle", "pet", "my pet snores", True),
    ("subtle", "pet", "a bus stops", False),
]


def write(site, rows=ROWS, columns=COLUMNS, name="pairs.jsonl"):
    lines = (
        csv_lines([columns, *rows])
        if name.endswith(".csv")
        else (json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    )
    (site.folder / name).write_text("".join(lines))
    return name


def report(site, *arguments):
    done = site.run("check-judge", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def complaint(site, *arguments):
    done = site.run("check-judge", *arguments, "--format", "json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
    return done.stderr


def test_accuracy_speed_and_cost_are_reported_without_a_database(local_site):
    local_site.environment |= {"PERILUNE_JUDGE_INPUT_PRICE": "2", "DATABASE_URL": "nonsense"}
    found = report(local_site, write(local_site))
    assert found["balanced_accuracy"] == pytest.approx((2 / 3 + 1) / 2)
    kinds = {kind: figures["balanced_accuracy"] for kind, figures in found["kinds"].items()}
    assert kinds == {"plain": 1, "subtle": 0.75}
    # One more call than pairs: the control.
    assert (found["calls"], found["input_tokens"], found["cost"]) == (6, 600, "0.0012")
    assert found["verdicts_per_second"] == pytest.approx(5 / found["seconds"])
    assert not (local_site.folder / "data").exists()


def test_people_get_a_table_and_progress_beside_it(local_site):
    done = local_site.run("check-judge", write(local_site, name="pairs.csv"))
    assert "all 5 0.833 2 of 3 2 of 2 0" in " ".join(done.stdout.split())
    assert "Cost: no price is set" in done.stdout
    assert "Judged 100% of 5 pairs" in done.stderr


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.jsonl"])
def test_kinds_may_be_left_out(local_site, name):
    found = report(local_site, write(local_site, [row[1:] for row in ROWS], COLUMNS[1:], name))
    assert (found["pairs"], found["kinds"]) == (5, {})


def test_an_undecided_verdict_is_counted_and_is_a_miss(local_site, provider):
    provider.fault = lambda call: completion("Perhaps") if "kettle" in call.text else None
    found = report(local_site, write(local_site))
    assert (found["undecided"], found["kinds"]["plain"]["balanced_accuracy"]) == (1, 0.5)


def test_a_further_judge_is_chosen_by_name_and_keeps_its_rate_limit(bare_site, provider):
    bare_site.environment |= {
        "PERILUNE_JUDGES": "paid",
        "PERILUNE_JUDGE_PAID_URL": provider.url,
        "PERILUNE_JUDGE_PAID_MODEL": "test-model",
        "PERILUNE_JUDGE_PAID_CALLS_PER_MINUTE": "300",
    }
    file = write(bare_site)
    assert report(bare_site, file, "--judge", "paid")["model"] == "test-model"
    assert min(b.at - a.at for a, b in pairwise(provider.calls[1:])) > 0.05
    assert "Choose from: default, paid." in complaint(bare_site, file, "--judge", "free")


def test_bad_input_is_named_by_row_before_any_call(local_site, provider):
    rows = [ROWS[0], ("a", "cat", "", True), ("a", "cat", "x", "maybe"), ("a", "c" * 300, "x", 1)]
    said = complaint(local_site, write(local_site, rows))
    assert "row 2, text: The text is empty." in said
    assert 'row 3, label: "maybe" is neither yes nor no.' in said
    assert "row 4, description: The description has 300 characters." in said
    assert "holds no pairs" in complaint(local_site, write(local_site, [], name="none.csv"))
    assert "absent.csv: No such file" in complaint(local_site, "absent.csv")
    local_site.environment["PERILUNE_JUDGE_MAX_CHARACTERS"] = "13"
    assert "row 2, text: Too long for the judge" in complaint(local_site, write(local_site))
    assert provider.calls == []


@pytest.mark.parametrize("answered", [0, 3])
def test_a_judge_that_is_down_gives_no_figures(local_site, provider, answered):
    provider.fault = lambda call: error(401) if len(provider.calls) > answered else None
    assert "refuses the judge's key" in complaint(local_site, write(local_site))


def test_the_embedded_judge_is_the_default(bare_site):
    about = "The text is about a dog"
    rows = [("a", about, "My puppy barks all day.", True), ("a", about, "Rents rose.", False)]
    file = write(bare_site, rows)
    found = report(bare_site, file)
    assert (found["model"], found["balanced_accuracy"]) == ("google/flan-t5-base", 1)
    bare_site.environment["PERILUNE_JUDGE_MODEL"] = str(bare_site.folder)
    assert "spiece.model" in complaint(bare_site, file)
