"""The console's forms that the browser tests do not send. Each must be on its page, and work."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from competition.models import Team
from leaderboard.models import Award
from tests.console.test_awards import finish_with_teams, held, pay_out, step
from tests.console.test_leak_remedies import new_copies
from tests.support.api import expect
from tests.support.bundles import World, zipped
from tests.support.in_process import Person, entrant, judge_all, prepare_all

AT = "rounds/round-1"


def send(person, path, action, **fields):
    """Gives the page that it leads to."""
    page = person.page(path := path if path.startswith("/") else f"/{AT}/manage/{path}/")
    assert f'name="action" value="{action}"' in page
    assert all(f'name="{name}"' in page for name in fields)
    response = person.browser.post(path, {"action": action} | fields, follow=True)
    assert (response.status_code, bool(response.redirect_chain)) == (200, True), response.context[
        "refusal"
    ]
    return response.content.decode()


def test_people_and_rulings(organizer, world):
    ann, obi = entrant(world, "ann"), Person("obi")
    sent, team = ann.submit(world, world.perfect()), Team.objects.get().pk
    judge_all()
    send(organizer, "people", "role", username="obi", role="observer")
    send(obi, "people", "resign", id=obi.user.roles.get().pk)
    send(organizer, "people", "invite", usernames="obi,\r\nann")
    send(organizer, "people", "uninvite", id=obi.user.guest_of.get().pk)
    assert [one["username"] for one in organizer.read(f"{AT}/guests/")["results"]] == ["ann"]
    send(organizer, "teams", "attempts", id=team, attempts=2, reason="")
    assert "2 of them extra" in ann.page(f"/{AT}/")
    for page, subject in (("entries", sent), ("teams", team)):
        send(organizer, page, "disqualify", id=subject, reason="Copied")
        assert (ann.ranking(world), "Copied" in ann.page(f"/{AT}/submissions/")) == ([], True)
        send(organizer, page, "reinstate", id=subject, reason="A mistake")
    assert ann.ranking(world) == ["ann"]


def test_versions(organizer, set_judge):
    world = organizer.publish(World(settings={"prizes": []}))
    set_judge("other", model="other")
    assert "Version 2" in send(
        organizer, "versions", "start", bundle="", judge="other", scope="all"
    )
    send(organizer, "versions/2", "discard")
    assert "Version 3" in send(organizer, "versions/2", "restore", scope="contenders")
    assert "Version 4" in send(organizer, "versions/1", "restore", override_reason="It will do")
    prepare_all()
    send(organizer, "versions/4", "apply", reason="")
    expect(200, organizer.edit(world, prizes=["10"]))


def test_leaks(organizer, world):
    ann = entrant(world, "ann")
    assert "Entries are paused" in send(organizer, "leak", "pause", reason="Wait")
    send(organizer, "leak", "resume")
    leaked = send(
        organizer, "leak", "leak", copies=["c", "b"], reason="Theft", drop="true", confirm="on"
    )
    assert "Version 2" in leaked
    send(organizer, "leak", "cutoff", before=f"{timezone.now():%Y-%m-%dT%H:%M}", reason="Theft")
    assert "Only entries from before" in ann.page(f"/{AT}/")
    send(organizer, "leak", "uncut", reason="No theft")
    assert "This is its successor" in send(
        organizer, "leak", "void", reason="Theft", slug="round-2", confirm="on"
    )
    settings = "/rounds/round-2/manage/settings/"
    send(
        organizer,
        settings,
        "replace",
        bundle=SimpleUploadedFile("b.zip", zipped(new_copies("round-2"))),
    )
    assert organizer.check(World("round-2"))["state"] == "open"
    assert "its successor" in ann.page(f"/{AT}/")
    send(organizer, settings, "clone", slug="round-3")
    send(organizer, "/rounds/round-3/manage/settings/", "delete", confirm="on")
    expect(404, organizer.get("rounds/round-3/"))


def test_prizes(organizer):
    teams = finish_with_teams(organizer, appeal_days=0)
    first, second = (f"/awards/{Award.objects.get(place=place).pk}/" for place in (1, 2))
    split = {"share:ann": "2000", "share:abe": "1999.50", "share:al": "0.50"}
    for member in ("ann", "abe", "al"):
        page = send(teams[member], first, "shares", **split)
    assert ("$1,999.50" in page, "Proposed:" in page) == (True, False)
    pay_out(organizer, teams, "ann")

    step(organizer, "bob", "offer")
    send(organizer, second, "extend", days=9, reason="Holidays")
    Award.objects.exclude(due=None).update(due=timezone.now())
    send(organizer, second, "forfeit", reason="No reply", confirm="on")
    organizer.rule(World(), "ann")
    assert "-$4,000" in send(
        organizer, "prizes", "resolve", decision="follow", reason="Fair", reference="BACK-1"
    )
    assert [team for _, team, _ in held()] == ["cy", "di"]
    expect(201, organizer.upload(World("round-2").zip()))
    assert "Carried to round-2" in send(organizer, "prizes", "carry", id=3, to="round-2")
