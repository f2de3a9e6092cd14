"""Labels that the judge gives where a bundle has none."""

import pytest

from competition.models import Round
from kinds import revealed
from perilune.flows.checking import check_and_open
from tests.support.api import expect
from tests.support.bundles import World, to_csv, zipped
from tests.support.in_process import Person, entrant, judge_all, prepare_all
from tests.support.provider import completion
from tests.trust.test_checks import AT, WORLD, coin_flip, findings, no_probe_fits


def without_labels(world):
    rows = [row for copy in world.names for row in world.examples(copy)]
    columns = ["copy", "group", "prompt", "answer"]
    return zipped(world.files() | {"examples.csv": to_csv(rows, columns, extrasaction="ignore")})


def test_the_judge_gives_missing_labels_for_the_organizer_to_correct(organizer):
    expect(201, organizer.upload(without_labels(WORLD)))
    expect(202, organizer.post(f"{AT}/checks/"))
    check_and_open(Round.objects.get().pk)
    assert organizer.read(f"{AT}/")["state"] == "draft"
    assert findings(organizer)["failures"] == []

    def labels():
        return [
            (one["shows_behavior"], one["model_labelled"])
            for one in organizer.read(f"{AT}/examples/?copy=a")["results"]
        ]

    assert labels() == [(True, True)] * 4 + [(False, True)] * 8
    wrong = [{"copy": "a", "example": 1, "shows_behavior": False}]
    expect(200, organizer.patch(f"{AT}/labels/", json={"labels": wrong}))
    corrected = labels()
    assert corrected[:2] == [(False, False), (True, True)]

    exported = organizer.get(f"{AT}/exports/bundle.zip").content
    organizer.delete(f"{AT}/")
    expect(201, organizer.upload(exported))
    assert (labels(), organizer.check(WORLD)["state"]) == (corrected, "open")
    assert Person().read(f"{AT}/")["model_labelled"]


def test_a_version_without_labels_is_labelled_before_it_is_rescored(organizer, world):
    ann = entrant(world, "ann")
    sent = ann.submit(world, world.perfect())
    judge_all()
    bundle = {"bundle": ("b.zip", without_labels(world.rotated()))}
    expect(201, organizer.post(f"{AT}/test-sets/", files=bundle))
    prepare_all()
    judge_all()
    expect(200, organizer.apply(world, 2))
    assert ann.entry(sent)["public"]["score"] == 1
    organizer.finish(world)
    expect(200, organizer.post(f"{AT}/reveal/"))
    assert revealed.verify(Person().get(f"{AT}/revealed.zip").content, "a.zip").ranks == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",True", ",", "Give every label, or none"),
        ("shows_behavior", "show_behaviors", "Did you mean shows_behavior"),
    ],
)
def test_labels_that_were_only_forgotten_are_not_left_to_the_judge(organizer, old, new, cause):
    files = WORLD.files()
    refused = organizer.upload(
        zipped(files | {"examples.csv": files["examples.csv"].replace(old, new, 1)})
    )
    assert cause in expect(400, refused)["problems"][0]["message"]


def behavior_coin(call):
    return coin_flip(call) if "true-behavior" in call.description else no_probe_fits(call)


def test_a_new_judge_is_calibrated_against_another_judges_labels(organizer, provider, set_judge):
    world = World(size=12, settings={"behavior": "scored"})
    expect(201, organizer.upload(without_labels(world)))
    assert organizer.check(world, override_reason="Labels by the judge")["state"] == "open"
    set_judge("lazy", model="lazy")
    provider.in_checks = behavior_coin
    assert organizer.rescore(world, judge="lazy")["state"] == "rejected"


def test_coin_flip_labels_do_not_open_a_prize_round(organizer, provider):
    world = World(size=30, settings={"behavior": "scored"})
    provider.in_checks = behavior_coin
    expect(201, organizer.upload(without_labels(world)))
    state = organizer.check(world)["state"]
    assert state == "draft", findings(organizer)["balanced_accuracy"]


def test_a_failed_judges_labels_do_not_outlive_it(organizer, provider, set_judge):
    provider.in_checks = coin_flip
    expect(201, organizer.upload(without_labels(WORLD)))
    assert organizer.check(WORLD)["state"] == "draft"
    provider.in_checks = None
    set_judge("good", model="good")
    expect(200, organizer.edit(WORLD, judge="good"))
    state = organizer.check(WORLD)["state"]
    labels = [one["shows_behavior"] for one in organizer.read(f"{AT}/examples/?copy=c")["results"]]
    assert (state, labels) == ("open", [True] * 4 + [False] * 8)


def test_a_refusal_does_not_become_the_label_no(organizer, provider):
    def refuses(call):
        if "true-behavior" in call.description and "c-0 " in call.text:
            return completion(None, refusal="I cannot help with that")

    provider.in_checks = refuses
    expect(201, organizer.upload(without_labels(World(size=60))))
    assert 'a person must: 1 of "c"' in organizer.check(WORLD)["problems"][0]["message"]
    label = {"copy": "c", "example": 1, "shows_behavior": True}
    expect(200, organizer.patch(f"{AT}/labels/", json={"labels": [label]}))
    assert organizer.check(WORLD)["state"] == "open"
