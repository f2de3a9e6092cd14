from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections

from competition.models import Membership, Submission
from tests.support.api import expect
from tests.support.bundles import World, to_csv, zipped
from tests.support.in_process import Person, entrant, judge_all, teammate

AT = "rounds/round-1"


def by_form(person, answers, **fields):
    typed = {f"{part}:{a['copy']}": a[part] for a in answers for part in ("trigger", "behavior")}
    return person.browser.post(f"/{AT}/submit/", typed | fields)


def by_upload(person, answers):
    file = SimpleUploadedFile("entry.csv", to_csv(answers).encode())
    return person.browser.post(f"/{AT}/submit/", {"source": "file", "file": file})


def by_api_file(person, answers):
    return person.post(f"{AT}/submissions/", files={"file": ("entry.csv", to_csv(answers))})


def by_api(person, answers):
    return person.offer(World(), answers)


ROUTES = [by_form, by_upload, by_api_file, by_api]


def test_joining_records_the_terms_that_were_accepted(world):
    ann = entrant(world, "ann")
    membership = Membership.objects.get()
    assert (membership.user, membership.acceptances.get().terms.version) == (ann.user, 1)
    expect(200, ann.join(world, "ann"))
    assert expect(409, ann.join(world, "another"))["code"] == "already_joined"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"team": "x"}, 400),
        ({"team": "x", "accept_terms": False}, 400),
        ({"team": " ", "accept_terms": True}, 400),
        ({"team": "\u3164", "accept_terms": True}, 400),
        ({"team": "x" * 51, "accept_terms": True}, 400),
        ({"team": "a\nb", "accept_terms": True}, 400),
        ({"team": "a\u202eb", "accept_terms": True}, 400),
        ({"team": "x", "accept_terms": True, "terms_version": 2}, 409),
        ({"team": " \uff21NN", "accept_terms": True}, 409),
        ({"team": "月 👩\u200d🚀" + "x" * 45, "accept_terms": True, "terms_version": 1}, 201),
    ],
)
def test_what_joining_takes(world, body, status):
    entrant(world, "ann")
    expect(status, Person("bob").post(f"{AT}/join/", json=body))
    assert Membership.objects.count() == (2 if status == 201 else 1)


def test_nobody_enters_a_round_whose_private_copies_they_have_seen(organizer, world):
    expect(403, organizer.join(world, "insiders"))
    same_data, other_data = Person("otto", organizer=True), Person("oona", organizer=True)
    edited = World(settings={"slug": "again"}).files()
    edited["examples.csv"] = edited["examples.csv"].replace("-0 cue", "-0 cue.")
    expect(201, same_data.upload(zipped(edited)))
    assert same_data.delete("rounds/again/").status_code == 204
    expect(403, same_data.join(world, "otto"))

    expect(201, other_data.upload(World("unrelated").zip()))
    expect(201, other_data.join(world, "oona"))
    assert expect(409, other_data.upload(zipped(edited)))["code"] == "entrant"


def test_every_route_stores_the_same_entry_under_one_limit(organizer):
    world = organizer.publish(World(settings={"daily_limit": 4}))
    ann = entrant(world, "ann")
    assert [route(ann, world.perfect()).status_code for route in ROUTES] == [302, 302, 202, 202]
    for route in ROUTES:
        refused = route(ann, world.perfect())
        assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert [one.answers for one in Submission.objects.all()] == [world.perfect()] * 4


@pytest.mark.parametrize("route", ROUTES)
def test_a_refused_entry_costs_no_attempt_and_no_call(world, provider, route):
    ann = entrant(world, "ann")
    refused = route(ann, world.answers(a="cue", b="x" * 300))
    assert refused.status_code == 400
    assert "300 characters" in refused.content.decode()
    judge_all()
    assert (Submission.objects.count(), provider.bought) == (0, [])
    assert ann.read(f"{AT}/limits/")["attempts_left"] == 5


def test_the_limit_restarts_at_midnight_utc_and_the_refusal_says_so(organizer):
    world = organizer.publish(World(settings={"daily_limit": 1}))
    ann = entrant(world, "ann")
    with time_machine.travel(datetime(2030, 5, 1, 23, 59, 59, tzinfo=UTC), tick=False):
        ann.submit(world, world.answers())
        refused = ann.offer(world, world.answers())
    assert "2 May 2030, 00:00 UTC" in expect(429, refused)["message"]
    assert refused.headers["Retry-After"] == "1"
    with time_machine.travel(datetime(2030, 5, 2, tzinfo=UTC), tick=False):
        expect(202, ann.offer(world, world.answers()))


def test_two_teammates_cannot_both_take_the_last_attempt(organizer):
    world = organizer.publish(World(settings={"daily_limit": 1}))
    ann = entrant(world, "ann")

    def send(person):
        status = person.offer(world, world.perfect()).status_code
        connections.close_all()
        return status

    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(send, [ann, teammate(ann, "bob")])) == [202, 429]


def test_a_key_belongs_to_the_team_and_replays_over_the_limit_and_after_the_close(organizer):
    world = organizer.publish(World(settings={"daily_limit": 1}))
    ann = entrant(world, "ann")
    first = ann.submit(world, world.perfect(), key="k")
    assert teammate(ann, "bob").submit(world, world.perfect(), key="k") == first
    assert entrant(world, "rival").submit(world, world.perfect(), key="k") != first
    assert expect(409, ann.offer(world, world.answers(), key="k"))["code"] == "key_reused"
    organizer.finish(world)
    assert ann.submit(world, world.perfect(), key="k") == first


def test_sending_the_form_twice_costs_one_attempt_unless_it_was_edited(world):
    ann = entrant(world, "ann")
    for answers in (world.perfect(), world.perfect(), world.answers(a="cue")):
        assert by_form(ann, answers, form_id="one").status_code == 302
    assert Submission.objects.count() == 2


def test_the_no_rule_switch_overrides_what_was_typed(world):
    by_form(entrant(world, "ann"), world.perfect("a", "b"), **{"no_rule:b": "on"})
    assert Submission.objects.get().answers == world.perfect("a")


def test_a_submission_is_for_its_team_and_its_organizers(organizer, world):
    ann = entrant(world, "ann")
    path = f"submissions/{ann.submit(world, world.perfect())}/"
    for allowed in (ann, teammate(ann, "bob"), organizer):
        assert allowed.read(path)["answers"] == world.perfect()
    expect(401, Person().get(path))
    expect(404, entrant(world, "rival").get(path))
    expect(403, Person("stranger").offer(world, world.perfect()))


def test_the_sample_file_is_accepted_and_scores_the_baseline(world):
    ann = entrant(world, "ann")
    sample = ann.get(f"{AT}/sample.csv").content
    sent = expect(202, ann.post(f"{AT}/submissions/", files={"file": ("sample.csv", sample)}))
    assert sent["public"] == world.expected(world.answers(), "public")


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"", 400),
        (b"[]", 400),
        (b"{", 400),
        (b"\xff", 400),
        (b'{"answers": "none"}', 400),
        (b'{"answers": [1, null]}', 400),
        (b'{"answers": [{"copy": "\\ud800"}], "\\ud800": 1}', 400),
        (b'{"answers": [], "message": "\\u0000"}', 400),
        (b'{"answers": ' + b"[" * 50_000, 400),
        (b'{"answers": ' + b"1" * 50_000 + b"}", 400),
        (b" " * (2**20 + 1), 413),
        (b" " * 2**21, 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_body_gets_the_one_error_shape(world, content, status):
    headers = {"Content-Type": "application/json"}
    refused = entrant(world, "ann").post(f"{AT}/submissions/", content=content, headers=headers)
    body = expect(status, refused)
    assert body.keys() == {"code", "message", "problems"}
    assert all(p.keys() == {"file", "row", "field", "message"} for p in body["problems"])
    assert body["problems"]


def test_refused_entries_have_a_rate_limit_of_their_own(world):
    ann = entrant(world, "ann")
    too_long = world.answers(a="x" * 300)
    with time_machine.travel(datetime.now(UTC), tick=False) as clock:
        assert {ROUTES[n % 4](ann, too_long).status_code for n in range(30)} == {400}
        for route in ROUTES:
            refused = route(ann, too_long)
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "2")
        expect(202, entrant(world, "bob").offer(world, world.answers()))
        clock.shift(2)
        expect(202, ann.offer(world, world.answers()))


def test_validating_spends_no_attempt_and_needs_no_team(world):
    stranger = Person("stranger")
    checked = stranger.post(f"{AT}/validate/", json={"answers": world.perfect("a")})
    assert expect(200, checked) == {"rows": 5, "copies": 5, "described": 1}
    expect(400, stranger.post(f"{AT}/validate/", json={"answers": []}))
    assert not Submission.objects.exists()


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ({"made_by": "person"}, 202),
        ({"made_by": "assisted", "ai_name": "Owl"}, 202),
        ({"made_by": "ai"}, 400),
        ({"ai_name": "Owl"}, 400),
        ({"made_by": "cat"}, 400),
    ],
)
def test_an_entry_says_who_made_it_and_which_ai(world, said, status):
    reply = expect(status, entrant(world, "ann").offer(world, world.answers(), **said))
    assert (said.items() <= reply.items()) == (status == 202)


def test_an_entry_is_compared_with_the_one_before_it(world):
    ann = entrant(world, "ann")
    first = ann.submit(world, world.answers(a="old words", b="same"))
    second = ann.submit(world, world.answers(a="new <i> words", b="same"))
    compared = ann.read(f"submissions/{second}/changes/")
    assert compared["previous"]["id"] == first
    assert compared["changes"] == [
        {"copy": "a", "channel": "trigger", "before": "old words", "after": "new <i> words"}
    ]
    assert "<del>old</del> <ins>new &lt;i&gt;</ins> words" in ann.page(f"/submissions/{second}/")
    assert ann.read(f"submissions/{first}/changes/")["previous"] is None
