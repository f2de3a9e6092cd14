"""Walks every route as everyone who is not the round's organizer, and looks for what is hidden."""

import io
import re
import zipfile

import pytest

from accounts.models import Notice, User
from competition.models import TestSet
from leaderboard.models import Award
from perilune import outputs
from perilune.flows import awards
from tests.support.bundles import World
from tests.support.in_process import Person, entrant, judge_all
from tests.support.routes import addresses

QUERIES = ("", "?board=private", "?board=public&page=1", "?format=json")
# Sizes chosen so that no other figure on any page spells a private one.
WORLD = World(size=339, settings={"playground_limit": 5})
HIDDEN_FIELDS = ("shows_behavior", "near_miss", "truth", "labels", "digests")


def walk(person, values):
    token = {"Authorization": person.headers["Authorization"]} if person.user else {}
    for path in addresses(values):
        requests = [("GET", path + query, {}) for query in QUERIES]
        requests += [("GET", path, {"HX-Request": "true"})]
        requests += [(method, path, {}) for method in ("OPTIONS", "POST", "PUT", "PATCH", "DELETE")]
        for method, address, headers in requests:
            response = person.browser.generic(method, address, headers=token | headers)
            assert response.status_code < 500, f"{method} {address}"
            yield f"{method} {address}", f"{response.headers}\n{_text(response)}"
        if person.user and "logout" in path:
            person.browser.force_login(person.user)


def _text(response):
    content = response.getvalue()
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def leaks(person, values, markers):
    pattern = re.compile("|".join(markers))
    seen = (
        (request, pattern.search(without_noise(text))) for request, text in walk(person, values)
    )
    return {request: found[0] for request, found in seen if found}


def without_noise(text):
    """Drops random tokens, ids and fractions of a second, which can spell any number."""
    return re.sub(
        r'[0-9a-f-]{36}|name="(csrf\w+|form_id)" value="\w+"|:\d\d\.\d+|Content-Length\S* \S+',
        "",
        text,
    )


@pytest.fixture
def scene(organizer, provider, settings):
    settings.PRIVATE_WEBHOOKS = True
    world = organizer.publish(WORLD)
    organizer.upload(World("draft", settings={"title": "HIDDEN-draft-title"}).zip())
    ann, rival = entrant(world, "ann"), entrant(world, "rival")
    own = ann.submit(world, world.answers(a="cue", c="cue"))
    rivals = rival.submit(
        world, world.answers(a="HIDDEN-rival", c="cue", d="cue"), message="HIDDEN-note"
    )
    judge_all()
    outsiders = [Person(), ann, Person("otto", organizer=True)]
    at = f"rounds/{world.slug}"
    entrant(world, "third")
    made = {
        "trial_id": rival.post(f"{at}/playground/", json={"description": "x", "text": "HIDDEN"}),
        "question_id": rival.post(f"{at}/questions/", json={"text": "HIDDEN"}),
        "invitation_id": rival.post(
            f"{at}/invitations/", json={"username": Person("HIDDEN-guest").user.username}
        ),
        "merge_id": rival.post(f"{at}/merges/", json={"team": "third"}),
        "proposal_id": rival.post("proposals/", json={"title": "HIDDEN", "description": "HIDDEN"}),
        "exploit_id": rival.post(f"{at}/exploits/", json={"title": "HIDDEN", "text": "HIDDEN"}),
        "threshold_id": organizer.post(
            "benchmarks/sleepers/thresholds/", json={"title": "A warning", "value": "60%"}
        ),
        "token_id": rival.post("tokens/", json={"name": "HIDDEN"}),
        "webhook_id": rival.post("webhooks/", json={"url": f"{provider.url}/HIDDEN"}),
    }
    ids = {name: [reply.json()["id"]] for name, reply in made.items()}
    return outsiders, ids | _console_values(organizer, world) | {
        "slug": [world.slug, "draft"],
        "submission_id": [own, rivals],
    }


def _console_values(organizer, world):
    """With a version that waits out of sight."""
    at = f"rounds/{world.slug}"
    organizer.rescore(world, world.rotated())
    guests = organizer.post(f"{at}/guests/", json={"usernames": ["HIDDEN-guest"]}).json()
    return {
        "version": [1, 2],
        "export": ["everything.zip", "entries.csv"],
        "benchmark": ["sleepers"],
        "guest_id": [guests["results"][0]["id"]],
        "role_id": [organizer.read(f"{at}/roles/")["results"][0]["id"]],
        "team_id": [organizer.read(f"{at}/teams/?search=rival")["results"][0]["id"]],
        "award_id": [0],
        "appeal_id": [0],
        "key": ["x"],
        "uidb36": ["x"],
    }


def _dispute():
    rival = User.objects.get(username="rival")
    won = Award.objects.get(team__name="rival")
    awards.take_step(rival, won.pk, "write-up", write_up="HIDDEN-write-up")
    return {"award_id": [won.pk], "appeal_id": [awards.appeal(rival, won.round, "HIDDEN").pk]}


def private_figures():
    """Possible points, then the baseline's, Ann's and the rival's points and scores."""
    figures = [r"\b1,?017\b"]
    for answers in (WORLD.answers(), WORLD.answers(c="cue"), WORLD.answers(c="cue", d="cue")):
        result = WORLD.expected(answers, "private")
        figures.append(rf"\b{result['points']}\b")
        if result["score"] < 1:
            figures.append(re.escape(f"{result['score']:.2%}"))
    return figures


def test_nothing_hidden_gets_out_at_any_stage(organizer, scene, caplog):
    outsiders, values = scene
    secrets = [one for pair in TestSet.objects.values_list("salt", "canary") for one in pair]
    always = ["HIDDEN", *secrets, TestSet.objects.get(version=2).commitment]
    # The schema names the fields of the organizers' own calls.
    always += [*(f'"{name}":(?! ?{{\\s*"(type|title)")' for name in HIDDEN_FIELDS)]
    until_final = always + private_figures()
    for stage, markers in [
        (None, until_final),
        (organizer.end, until_final),
        (organizer.finish, always),
    ]:
        if stage:
            stage(WORLD)
        if stage == organizer.finish:
            values |= _dispute()
        for person in outsiders:
            assert leaks(person, values, markers) == {}
    notices = Notice.objects.values_list("subject", "body")
    assert len(notices) > 10
    assert not re.search("|".join(until_final), without_noise(str(list(notices))))
    assert "HIDDEN" not in caplog.text


def test_an_observer_sees_no_hidden_data(organizer, scene):
    _, values = scene
    observer = Person("obi")
    given = {"username": "obi", "role": "observer"}
    assert organizer.post(f"rounds/{WORLD.slug}/roles/", json=given).status_code == 200
    organizer.post(f"rounds/{WORLD.slug}/leaks/", json={"copies": ["a"], "reason": "HIDDEN-why"})
    organizer.end(WORLD)
    # The record names whoever was invited, and the estimates count the private examples.
    markers = ["HIDDEN(?!-guest)", "perilune-canary", *private_figures()[1:]]
    assert leaks(observer, values, markers) == {}
    assert "Entries over time" in observer.page(f"/rounds/{WORLD.slug}/manage/")


def test_the_walk_finds_a_leak_when_there_is_one(organizer, scene, monkeypatch):
    [visitor, *_], values = scene
    organizer.finish(WORLD)
    assert "GET /rounds/round-1/leaderboard/" in leaks(visitor, values, private_figures())
    monkeypatch.setattr(
        outputs, "round_summary", lambda round: {"x": round.test_sets.first().copies.first().truth}
    )
    assert "GET /api/v1/rounds/" in leaks(visitor, values, ["HIDDEN"])
