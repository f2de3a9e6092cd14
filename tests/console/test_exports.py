"""What exports cost, and where the revealed archive is kept."""

import csv
import io

from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from filelock import FileLock

from competition.models import Submission
from kinds import revealed
from perilune.console import exports
from perilune.sending import MOST_STREAMS
from perilune.storage import names_in
from tests.support.api import expect
from tests.support.in_process import Person, entrant, judge_all

AT = "rounds/round-1"


def test_more_teams_and_entries_cost_an_export_no_more_queries(organizer, world):
    def queries(*names):
        for name in names:
            team = entrant(world, name)
            for word in ("cue", name):
                team.submit(world, world.answers(a=word))
        judge_all()
        organizer.get(f"{AT}/exports/everything.zip")  # The first look also writes to the record.
        with CaptureQueriesContext(connection) as made:
            organizer.browser.get(f"/{AT}/manage/exports/everything.zip").getvalue()
        return len(made)

    assert queries("ann") == queries("bob", "cy", "di") > 0


def test_entries_of_one_moment_are_each_exported_once_across_batches(organizer, world, monkeypatch):
    monkeypatch.setattr(exports, "BATCH", 2)
    teams = [entrant(world, name) for name in ("ann", "bob")]
    sent = [team.submit(world, world.answers()) for team in teams for _ in range(3)]
    Submission.objects.update(arrived=timezone.now())
    sent.append(teams[0].submit(world, world.answers()))
    rows = csv.DictReader(io.StringIO(organizer.get(f"{AT}/exports/entries.csv").text))
    assert [row["id"] for row in rows] == sent


def test_an_entry_that_waits_is_exported_with_no_score(organizer, world):
    entrant(world, "ann").submit(world, world.perfect())
    [row] = csv.DictReader(io.StringIO(organizer.get(f"{AT}/exports/entries.csv").text))
    assert (row["state"], row["public_points"], row["private_points"]) == ("queued", "", "")


def test_a_machine_without_the_archive_makes_it_once_at_a_time(organizer, world, settings):
    ann = entrant(world, "ann")
    ann.submit(world, world.perfect())
    organizer.finish(world)
    expect(200, organizer.post(f"{AT}/reveal/"))
    visitor = Person()
    archive = visitor.get(f"{AT}/revealed.zip").content
    assert revealed.verify(archive, "a.zip").ranks == 2
    [name] = names_in(default_storage, "archives/round-1/")
    with FileLock(settings.DATA / "archive.lock"):
        assert visitor.get(f"{AT}/revealed.zip").content == archive
        default_storage.delete(name)
        assert "being made" in expect(503, visitor.get(f"{AT}/revealed.zip"))["message"]
    assert visitor.get(f"{AT}/revealed.zip").content == archive

    organizer.rule(world, "ann")
    assert not default_storage.exists(name)


def test_a_conditional_request_does_not_use_up_the_exports_turns(organizer, world):
    for _ in range(2 * MOST_STREAMS):
        sent = organizer.get(f"{AT}/exports/entries.csv", headers={"If-None-Match": "*"})
        assert sent.status_code == 200
