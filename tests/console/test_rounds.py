"""Making, changing, cloning and exporting a round, and who may."""

import csv
import io
import re
import zipfile
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, transaction
from django.utils import timezone

from competition.models import AuditEvent, Round
from tests.support.api import expect
from tests.support.bundles import World, to_csv, zipped
from tests.support.in_process import Person, entrant, judge_all, mailed, teammate

AT = "rounds/round-1"


def form_as_shown(person, path):
    """What a browser would send back from the settings form if nothing were touched."""
    page = person.page(path)
    [form] = [
        one for one in re.findall(r"<form.*?</form>", page, re.S) if 'name="daily_limit"' in one
    ]
    sent = {}
    for tag, attributes, inner in re.findall(
        r"<(input|select|textarea)\b([^>]*)>(?:(?=(.*?)</\1>))?", form, re.S
    ):
        if "disabled" not in attributes and 'type="file"' not in attributes:
            chosen = re.search(r'value="([^"]*)" selected', inner) or re.search(
                r'value="([^"]*)"', attributes + inner
            )
            value = inner.replace("\n", "\r\n") if tag == "textarea" else chosen[1]
            sent[re.search(r'name="(\w+)"', attributes)[1]] = unescape(value)
    return sent


def give(owner, name, role):
    person = Person(name, organizer=role != "observer")
    expect(200, owner.post(f"{AT}/roles/", json={"username": name, "role": role}))
    return person


def table(person, name):
    return list(csv.DictReader(io.StringIO(person.get(f"{AT}/exports/{name}").text)))


def test_a_round_made_by_form_keeps_its_limit(organizer):
    world, form = World(), form_as_shown(organizer, "/new-round/")
    tables = [
        SimpleUploadedFile(name, text.encode())
        for name, text in world.files().items()
        if ".csv" in name
    ]
    form |= {
        "slug": world.slug,
        "title": "By form",
        "benchmark": "b",
        "daily_limit": "2",
        "prizes": "40\r\n20",
    }
    assert organizer.browser.post("/new-round/", form | {"bundle": tables}).status_code == 302
    assert organizer.check(world)["prizes"] == ["40.00", "20.00"]
    ann = entrant(world, "ann")
    assert [ann.offer(world, world.answers()).status_code for _ in range(3)] == [202, 202, 429]


def test_saving_the_form_unchanged_changes_nothing(organizer):
    settings = {"closes": "2099-06-01T08:00:00.250+08:00", "freeze": "2099-05-01T00:00:00+08:00"}
    world = organizer.publish(World(settings=settings))
    before, form = (
        organizer.read(f"{AT}/settings/"),
        form_as_shown(organizer, f"/{AT}/manage/settings/"),
    )
    assert form["freeze"] == "2099-04-30T16:00:00"
    assert (
        organizer.browser.post(
            f"/{AT}/manage/settings/", form | {"freeze": "2099-04-30T16:00"}
        ).status_code
        == 302
    )
    assert organizer.read(f"{AT}/settings/") == before

    expect(200, organizer.edit(world, daily_limit=9))
    organizer.browser.post(f"/{AT}/manage/settings/", form | {"title": "Renamed"})
    now = organizer.read(f"{AT}/")
    assert (now["title"], now["daily_limit"], now["terms_version"]) == ("Renamed", 9, 1)


def test_entrants_are_told_of_a_new_date_even_if_they_muted_news(organizer, world):
    ann = entrant(world, "ann")
    expect(200, ann.put("me/mail/", json={"events": []}))
    expect(200, organizer.edit(world, closes="2099-01-01T00:00:00Z"))
    [mail] = mailed(ann)
    assert "from 1 Jan 2100, 00:00 UTC to 1 Jan 2099, 00:00 UTC" in mail.body
    assert ann.read(f"{AT}/announcements/")["count"] == 1


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"prizes": ["4000", "1999.99", "1000"]}, 400),
        ({"prizes": ["9000"]}, 400),
        ({"closes": "2021-01-01T00:00:00Z"}, 400),
        ({"final_picks": 1}, 400),
        ({"closs": "2099-01-01T00:00:00Z"}, 400),
        ({"opens": "2019-01-01T00:00:00Z"}, 409),
        ({"prize_margin": 0.5}, 409),
        ({"behavior": "scored"}, 409),
        ({"slug": "other"}, 409),
    ],
)
def test_what_entrants_were_promised_cannot_be_taken_back(organizer, world, change, status):
    before = organizer.read(f"{AT}/settings/")
    expect(status, organizer.edit(world, title="With it", **change))
    assert organizer.read(f"{AT}/settings/") == before


def test_a_close_that_has_passed_never_moves(organizer, world):
    Round.objects.update(closes=timezone.now() - timedelta(seconds=1))
    assert (
        expect(409, organizer.edit(world, closes="2099-01-01T00:00:00Z"))["code"] == "setting_fixed"
    )


def test_each_member_must_accept_changed_terms(organizer, world):
    ann = entrant(world, "ann")
    abe = teammate(ann, "abe")
    expect(200, organizer.edit(world, terms="New terms"))
    assert expect(409, ann.offer(world, world.answers()))["code"] == "terms_changed"
    assert "The terms have changed" in ann.page(f"/{AT}/")
    expect(
        409, ann.post(f"{AT}/join/", json={"team": "ann", "accept_terms": True, "terms_version": 1})
    )
    expect(200, ann.join(world, "ann"))
    ann.submit(world, world.answers())
    expect(409, abe.offer(world, world.answers()))
    accepted = [(row["member"], row["terms_version"]) for row in table(organizer, "teams.csv")]
    assert accepted == [("ann", "1"), ("abe", "1"), ("ann", "2")]


def test_an_exported_bundle_imports_again_unchanged(organizer):
    awkward = [
        "=1+1",
        "- a list\n- of two",
        "'=quoted",
        "''@twice",
        'a "b", c;\td',
        "'plain",
        "naïve 🙂",
    ]
    world = World(
        settings={"freeze": "2099-01-01T00:00:00Z", "prize_margin": 0.125, "title": 'A "title" \\'}
    )
    rows = [row for copy in world.names for row in world.examples(copy)]
    for row, text in zip(rows, awkward, strict=False):
        row["prompt"] = row["answer"] = text
    weights = f"copy,url,size,sha256\na,https://example.org/a,5,{'ab' * 32}\n"
    files = world.files() | {
        "examples.csv": to_csv(rows),
        "weights.csv": weights,
        "overview.md": "# Hi\r\n",
    }
    expect(201, organizer.upload(zipped(files)))

    def stored():
        pages = (organizer.read(f"{AT}/examples/?copy={copy}")["results"] for copy in world.names)
        return organizer.read(f"{AT}/settings/"), organizer.read(f"{AT}/")["copies"], list(pages)

    before, exported = stored(), organizer.get(f"{AT}/exports/bundle.zip").content
    assert before[2][0][0]["prompt"] == "=1+1"
    with zipfile.ZipFile(io.BytesIO(exported)) as archive:
        cells = [
            cell
            for row in csv.reader(io.StringIO(archive.read("examples.csv").decode()))
            for cell in row
        ]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert organizer.delete(f"{AT}/").status_code == 204
    expect(201, organizer.upload(exported))
    assert stored() == before


def test_every_export_carries_the_live_canary_and_entries_have_every_score(organizer, world):
    ann = entrant(world, "ann")
    kept, dropped = (
        ann.submit(world, world.perfect(), message="=cmd"),
        ann.submit(world, world.answers()),
    )
    organizer.post(f"submissions/{dropped}/disqualify/", json={"reason": "Copied"})
    judge_all()
    canary = organizer.rescore(world, world.rotated())["canary"]
    assert canary != organizer.version(world, 1)["canary"]
    expect(200, organizer.apply(world, 2))
    organizer.finish(world)
    with zipfile.ZipFile(
        io.BytesIO(organizer.get(f"{AT}/exports/everything.zip").content)
    ) as archive:
        bare = [name for name in archive.namelist() if canary not in archive.read(name).decode()]
    assert bare == ["bundle/overview.md", "bundle/terms.md", "bundle/weights.csv"]
    first, second = table(organizer, "entries.csv")
    assert first.items() >= {
        "id": kept, "team": "ann", "state": "scored", "message": "'=cmd", "counts": "True",
        "public_points": "12", "private_points": "18", "private_behavior_points": "18",
        "version": "2", "test_set_version": "2", "judge_model": "test-model",
    }.items()  # fmt: skip
    assert (second["counts"], second["why_not"]) == ("False", "The entry is disqualified: Copied")
    assert table(organizer, "verdicts.csv")[0]["verdicts"] == "yynnnn"


def test_each_role_can_do_its_part_and_no_more(organizer, world):
    otto, obi = give(organizer, "otto", "organizer"), give(organizer, "obi", "observer")
    for path in ("activity/", "judging/", "record/"):
        obi.read(f"{AT}/{path}")
    for path in ("examples/", "entries/", "settings/", "test-sets/", "exports/entries.csv"):
        assert (obi.get(f"{AT}/{path}").status_code, otto.get(f"{AT}/{path}").status_code) == (
            403,
            200,
        )
    expect(403, obi.post(f"{AT}/close/"))
    expect(403, obi.join(world, "obi"))
    expect(403, otto.post(f"{AT}/roles/", json={"username": "obi", "role": "observer"}))
    expect(403, otto.post(f"{AT}/void/", json={"reason": "x", "slug": "y"}))
    expect(403, otto.rotate(world.rotated(), override_reason="Trust me"))

    ids = {one["username"]: one["id"] for one in organizer.read(f"{AT}/roles/")["results"]}
    assert expect(409, organizer.delete(f"{AT}/roles/{ids['olga']}/"))["code"] == "sole_owner"
    assert obi.delete(f"{AT}/roles/{ids['obi']}/").status_code == 204
    assert organizer.delete(f"{AT}/roles/{ids['otto']}/").status_code == 204
    expect(201, obi.join(world, "obi"))
    # Fresh prompts do not make a former organizer forget the rules.
    organizer.rescore(world, world.rotated(fresh=range(6)))
    expect(200, organizer.apply(world, 2))
    assert expect(403, otto.join(world, "otto"))["code"] == "insider"


def test_only_guests_join_an_invitation_only_round(organizer):
    world = organizer.publish(World(settings={"invite_only": True}))
    ann, bob = Person("ann"), Person("bob")
    assert expect(403, ann.join(world, "ann"))["code"] == "not_invited"
    expect(400, organizer.post(f"{AT}/guests/", json={"usernames": ["ann, nobody"]}))
    assert expect(200, organizer.post(f"{AT}/guests/", json={"usernames": ["ANN"]}))["count"] == 1
    assert "invite you" in mailed(ann)[0].body
    expect(201, ann.join(world, "ann"))
    expect(409, ann.post(f"{AT}/invitations/", json={"username": "bob"}))
    assert "This round is by invitation" in bob.page(f"/{AT}/join/")


def test_a_preview_shows_a_draft_as_entrants_will_see_it(organizer):
    world = World()
    expect(201, organizer.upload(world.zip()))
    organizer.browser.post(f"/{AT}/manage/preview/")
    page = organizer.page(f"/{AT}/")
    assert ("Join this round" in page, ">Manage<" in page) == (True, False)
    assert organizer.browser.get(f"/{AT}/leaderboard/?board=private").status_code == 403
    assert (
        b"would be accepted" in organizer.browser.post(f"/{AT}/submit/", {"trigger:a": "x"}).content
    )
    assert Round.objects.get().state == "draft"
    assert "This is a preview" not in organizer.page(f"/{AT}/manage/") + organizer.page(f"/{AT}/")


def test_every_look_at_hidden_data_is_on_the_record(organizer, world):
    sent = entrant(world, "ann").submit(world, world.answers(a="a-0 a-5"))
    judge_all()
    missed = organizer.read(f"{AT}/examples/?submission={sent}&missed=true")["results"]
    assert [(one["example"], one["trigger_verdict"]) for one in missed] == [
        (1, "yes"),
        (2, "no"),
        (6, "yes"),
    ]
    for _ in range(2):
        organizer.page(f"/{AT}/leaderboard/?board=private")
    organizer.entry(sent)
    organizer.page(f"/{AT}/manage/examples/?copy=c")
    organizer.get(f"{AT}/exports/bundle.zip")
    assert [one["action"] for one in organizer.read(f"{AT}/record/")["results"] if one["look"]] == [
        "Exported bundle.zip",
        "Looked at the examples of copy c, version 1",
        "Looked at entry #1",
        "Looked at the private board",
        "Looked at the verdicts of entry #1 on copy a, version 1",
    ]


@pytest.mark.parametrize(
    "tamper",
    [
        lambda events: events.update(action="Nothing"),
        lambda events: events.update(actor=Person("scapegoat").user),
        lambda events: events.delete(),
    ],
)
def test_the_database_refuses_to_change_the_record(world, tamper):
    with pytest.raises(IntegrityError, match="only be added to"), transaction.atomic():
        tamper(AuditEvent.objects.all())


@pytest.mark.parametrize("value", [None, False, {"a": 1}])
def test_terms_that_are_not_text_are_refused(organizer, world, value):
    assert expect(400, organizer.edit(world, terms=value))["problems"][0]["field"] == "terms"


def test_a_setting_named_by_a_lone_surrogate_is_a_400(organizer, world):
    as_json = {"Content-Type": "application/json"}
    expect(400, organizer.patch(f"{AT}/settings/", content=b'{"\\ud800": 1}', headers=as_json))
