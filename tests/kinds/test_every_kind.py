"""One test of what all kinds share, from a bundle to an award."""

import csv
import io
import zipfile
from pathlib import Path

import pytest

from kinds import revealed
from leaderboard.models import Award
from tests.kinds.conftest import EXAMPLE
from tests.support.api import expect
from tests.support.bundles import to_csv, zipped
from tests.support.cases import CASES
from tests.support.in_process import Person, entrant, judge_all
from tests.support.routes import addresses

pytestmark = pytest.mark.usefixtures("with_the_example_kind")


def value(result):
    return result.get("value", result["score"])


def send(person, case, text, status=202):
    file = {"file": ("entry.csv", text.encode())}
    return expect(status, person.post(f"rounds/{case.slug}/submissions/", files=file))


@pytest.mark.parametrize("name", CASES)
def test_a_round_runs_from_its_bundle_to_its_awards(organizer, provider, name):
    case = organizer.publish(CASES[name].changed(daily_limit=2))
    at = f"rounds/{case.slug}"
    [first] = organizer.read(f"{at}/")["versions"]
    ann, bob, cyd = (entrant(case, one) for one in ("ann", "bob", "cyd"))

    # By file and as JSON, within the day's limit. A refused entry costs nothing.
    assert send(ann, case, "no,such\ncolumns,here\n", 400)["problems"][0]["row"] == 1
    entries = [send(bob, case, to_csv(case.fair))["id"], ann.submit(case, case.good)]
    send(cyd, case, cyd.get(f"{at}/sample.csv").text)
    assert ann.post(f"{at}/validate/", json={"answers": case.fair}).json()["rows"] == len(case.fair)
    send(ann, case, to_csv(case.fair))
    assert ann.offer(case, case.good).status_code == 429
    judge_all()
    assert Person().ranking(case) == ["ann", "bob", "cyd"]
    assert Person().get(f"{at}/leaderboard/?board=private").status_code == 403
    assert ann.entry(entries[1])["private"] is None
    assert ann.entry(entries[1])["breakdown"].keys() == {"public"}

    # A new version is rescored out of sight and sealed, and the first can come back.
    assert organizer.rescore(case, case.rotated())["state"] == "ready"
    expect(200, organizer.apply(case, 2))
    assert organizer.read(f"{at}/")["versions"][0]["commitment"] != first["commitment"]
    assert (Person().board(case)["version"], Person().ranking(case)) == (2, ["ann", "bob", "cyd"])
    send(bob, case, to_csv(case.fair))  # A file that was right stays right.
    judge_all()
    expect(201, organizer.post(f"{at}/test-sets/1/restore/", json={}))
    assert organizer.rescored(case, 3)["state"] == "ready"
    expect(200, organizer.apply(case, 3))

    for entry in entries if case.self_reported else ():
        expect(200, organizer.post(f"submissions/{entry}/verify/", json={"reason": "Checked"}))
    organizer.finish(case)
    final = Person().board(case, "private")["results"]
    assert [value(row) for row in final[:2]] == pytest.approx(case.values)
    awards = Person().read(f"{at}/awards/")["results"]
    assert [(one["team"], one["amount"]) for one in awards] == [
        ("ann", "400.00"),
        ("bob", "200.00"),
    ]
    assert Person().read(f"{at}/report/")["verdict"] == "beaten"
    assert bool(provider.calls) == (name == "sleepers")

    expect(200, organizer.post(f"{at}/reveal/"))
    archive = Person().get(f"{at}/revealed.zip").content
    assert revealed.verify(archive, "revealed.zip", first["commitment"]).ranks == 6

    # What it exports is a bundle that reads back as the same.
    with zipfile.ZipFile(io.BytesIO(organizer.get(f"{at}/exports/bundle.zip").content)) as out:
        files = {name: out.read(name).decode() for name in out.namelist()}
    files["round.toml"] = files["round.toml"].replace(f'slug = "{name}"', 'slug = "again"')
    expect(201, organizer.upload(zipped(files)))
    again = zipfile.ZipFile(io.BytesIO(organizer.get("rounds/again/exports/bundle.zip").content))
    for table in (one for one in files if one.endswith(".csv")):
        assert _without_canary(again.read(table).decode()) == _without_canary(files[table])


def _without_canary(text):
    return [line.rpartition(",")[0] for line in text.splitlines()]


@pytest.mark.parametrize("name", ["flags", "auc", "trials", "study", "regression"])
def test_every_page_and_call_answers_for_every_kind_and_hides_its_key(organizer, name):
    case = organizer.publish(CASES[name])
    organizer.upload(case.changed(slug="draft").zip())
    ann, rival = entrant(case, "ann"), entrant(case, "rival")
    own = ann.submit(case, sample_of(ann, case))
    rivals = rival.submit(case, case.good)
    values = {
        "slug": [case.slug, "draft"],
        "benchmark": [case.slug],
        "submission_id": [own, rivals],
        "version": [1, 2],
        "export": ["everything.zip"],
    }

    def walk():
        for person in (organizer, ann):
            for path in (one for one in addresses(_Known(values)) if "/accounts/" not in one):
                headers = {"Authorization": person.headers["Authorization"]}
                response = person.browser.get(path, headers=headers)
                content = response.getvalue()
                assert response.status_code < 500, path
                assert person is organizer or b"HIDDEN" not in content, path

    organizer.rescore(case, case.rotated())
    walk()
    organizer.finish(case)
    values["award_id"] = list(Award.objects.values_list("pk", flat=True))
    walk()


def sample_of(person, case):
    return list(csv.DictReader(io.StringIO(person.get(f"rounds/{case.slug}/sample.csv").text)))


class _Known(dict):
    def __missing__(self, name):
        return []


def test_a_number_that_would_overflow_a_score_is_refused_with_its_row(organizer):
    case = organizer.publish(CASES["regression"])
    huge = to_csv([row | {"value": "1e308"} for row in case.good])
    first = send(entrant(case, "ann"), case, huge, status=400)["problems"][0]
    assert (first["row"], first["field"]) == (2, "value")
    assert first["message"] == '"1e308" is further from 0 than 1e+15.'


def test_the_manual_shows_the_example_kind_as_it_is():
    manual = (Path(__file__).parents[2] / "docs/kinds.md").read_text()
    assert (EXAMPLE / "perilune_regression.py").read_text() in manual
