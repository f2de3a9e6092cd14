import pytest

from judging.models import Spend
from perilune.flows import tasks
from tests.support.api import expect
from tests.support.bundles import World
from tests.support.faults import FAULTS
from tests.support.in_process import Person, entrant, mailed, teammate

AT = "rounds/round-1"


def texts(person):
    return [question["text"] for question in person.read(f"{AT}/questions/")["results"]]


def test_a_question_is_private_until_it_is_answered(organizer, world):
    ann, bob = entrant(world, "ann"), entrant(world, "bob")
    asked = expect(201, ann.post(f"{AT}/questions/", json={"text": "May we?"}))
    path = f"{AT}/questions/{asked['id']}/"
    assert [texts(who) for who in (ann, organizer, bob, Person())] == [["May we?"]] * 2 + [[]] * 2
    expect(403, ann.put(path, json={"answer": "Yes"}))
    expect(404, bob.delete(path))
    expect(200, organizer.put(path, json={"answer": "**Yes** <script>x</script>"}))
    page = Person().page(f"/{AT}/news/")
    assert "<strong>Yes</strong> &lt;script&gt;" in page
    assert ">ann<" not in page
    assert "is answered" in mailed(ann)[0].subject
    expect(404, ann.delete(path))
    assert organizer.delete(path).status_code == 204


def test_open_questions_are_limited(world):
    ann = entrant(world, "ann")
    sent = [ann.post(f"{AT}/questions/", json={"text": "Why?"}).status_code for _ in range(6)]
    assert sent == [201] * 5 + [409]


def test_an_announcement_reaches_the_entrants(organizer, world):
    ann, stranger = entrant(world, "ann"), Person("stranger")
    body = {"title": "New weights", "body": "See the data tab."}
    expect(403, ann.post(f"{AT}/announcements/", json=body))
    expect(400, organizer.post(f"{AT}/announcements/", json=body | {"title": "a\nBcc: b"}))
    posted = expect(201, organizer.post(f"{AT}/announcements/", json=body))
    assert Person().read(f"{AT}/announcements/")["results"] == [posted]
    assert ("New weights" in mailed(ann)[0].subject, mailed(stranger)) == (True, [])


def offer(person, text):
    return person.post(f"{AT}/playground/", json={"description": "clock", "text": text})


def verdict(person, text):
    queued = expect(202, offer(person, text))
    tasks.try_out()
    return person.read(f"{AT}/playground/{queued['id']}/")["state"]


def test_a_round_has_no_playground_unless_it_asks_for_one(world):
    expect(409, offer(entrant(world, "ann"), "a clock"))


def test_the_playground_asks_the_rounds_judge_within_the_teams_ration(organizer):
    world = organizer.publish(World(settings={"playground_limit": 2}))
    ann = entrant(world, "ann")
    bob = teammate(ann, "bob")
    assert [verdict(ann, "a clock"), verdict(bob, "a pear")] == ["yes", "no"]
    assert expect(429, offer(ann, "more"))["code"] == "playground_limit"
    limits = ann.read(f"{AT}/limits/")
    assert (limits["playground_left"], limits["attempts_left"], Spend.objects.get().calls) == (
        0,
        5,
        2,
    )

    assert bob.delete(f"{AT}/team/").status_code == 204
    expect(201, bob.join(world, "fresh"))
    assert bob.read(f"{AT}/limits/")["playground_left"] == 1


@pytest.mark.parametrize("obstacle", ["judge", "budget", "length"])
def test_a_try_that_fails_is_not_counted(organizer, provider, set_judge, obstacle):
    world = organizer.publish(
        World(settings={"playground_limit": 1, "budget": 0 if obstacle == "budget" else 99})
    )
    provider.fault = FAULTS["401"][1] if obstacle == "judge" else None
    set_judge(max_characters=3 if obstacle == "length" else None)
    ann = entrant(world, "ann")
    assert verdict(ann, "a clock") == "failed"
    assert (ann.read(f"{AT}/limits/")["playground_left"], provider.bought) == (1, [])
