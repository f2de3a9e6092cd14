"""A backup restores, on the other database, to what was stored."""

import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from django.apps import apps

from perilune.backup import schema, sqlite_rows
from tests.stored import BACKUPS, recorded
from tests.support.bundles import World
from tests.support.machine import eventually

AWKWARD_VALUES = r"""
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID
from competition.models import Round, Submission, Team
from judging.models import JudgeVersion, Spend, Verdicts
text = "".join(map(chr, range(1, 300))) + "\\N\n\\.\n\\\\t \u2028 \U0001f319\\"
for number, entry in enumerate(Submission.objects.order_by("pk")[:4]):
    entry.message = (text, "\\N", "\\.", "")[number]
    entry.answers = [text, None, 0.1, 2**70, {text: []}]
    entry.arrived = datetime(2026, 1, 2, 3, 4, 5, (0, 1, 120_000, 999_999)[number], UTC)
    entry.save()
Verdicts.objects.create(key=UUID(int=10**20), yes=0x5C0A09 << 4000, missing=0)
Spend.objects.update(cost=Decimal("0.0000000001"), calls=2**63 - 1)
Round.objects.update(prize_margin=Decimal("0.100001"))
from leaderboard.models import Step
Step.objects.update(money=Decimal("999999999999.99"))
JudgeVersion.objects.update(speed=0.1 + 0.2)
Team.objects.create(pk=5000, round=Round.objects.first(), name="gone").delete()
"""
GO_ON = """
from django.db import IntegrityError
from competition.models import AuditEvent, Round, Submission, Team
print(Team.objects.create(round=Round.objects.first(), name="new").pk)
entries = Submission.objects.all()
print(all(entries.filter(pk=one.pk, arrived=one.arrived).exists() for one in entries))
try:
    AuditEvent.objects.update(action="Rewritten")
except IntegrityError:
    print("refused")
"""


def test_every_value_comes_back_exactly_from_a_trip_through_postgresql(install, tmp_path):
    first = before = install()
    first.says("restore", BACKUPS[-1])
    first.python(AWKWARD_VALUES)
    (first.data / "demo-logins.json").write_text("{}")
    stored = first.contents()
    for database in ("postgres", "sqlite"):
        after, file = install(database), tmp_path / database
        before.says("backup", file)
        after.says("restore", file)
        assert after.contents() == stored
        [archive] = first.data.glob("files/archives/final/*")
        for path in (archive.relative_to(first.data), "secret-key", "demo-logins.json"):
            assert (after.data / path).read_bytes() == (first.data / path).read_bytes()
            assert stat.S_IMODE((after.data / path).stat().st_mode) == 0o600
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        if before is not first:
            assert before.python(GO_ON).split() == ["5001", "True", "refused"]
        before = after
    assert after.python(GO_ON).split() == ["5001", "True", "refused"]


def test_every_table_and_kind_of_field_can_be_saved(organizer):
    tables = schema.tables_after(schema.applied(), "")
    models = apps.get_models(include_auto_created=True)
    assert {one.name for one in tables} == {model._meta.db_table for model in models}
    assert {kind for one in tables for kind in one.types.values()} <= set(sqlite_rows.CODECS)


@pytest.mark.parametrize(("old", "new"), [("sqlite", "postgres"), ("postgres", "sqlite")])
def test_a_backup_under_load_restores_on_the_other_database(install, provider, tmp_path, old, new):
    source, target, then = install(old), install(new), recorded(BACKUPS[-1])
    source.says("restore", BACKUPS[-1])
    source.start("serve")
    tokens, login = then["tokens"], then["logins"][1]
    cookies = source.sign_in(*login)
    world = World("busy", settings={"daily_limit": 10_000, "prizes": []})
    source.api(tokens["olga"]).publish(world)
    teams, accepted, stop = ("ann", "bob", "cy"), [], threading.Event()

    def keep_entering(name):
        entrant = source.api(tokens[name])
        entrant.join(world, name).raise_for_status()
        for number in count():
            answers = world.answers(a=f"{name}{number} a-{number % 6}", b=f"b-{number // 6 % 6}")
            accepted.append((name, entrant.submit(world, answers, message=str(number)), answers))
            if stop.wait(0.1):
                return

    provider.delay = 0.5
    with ThreadPoolExecutor() as threads:
        entering = [threads.submit(keep_entering, name) for name in teams]
        try:
            eventually(lambda: source.api().ranking(world))
            promised = {entry for _, entry, _ in accepted}
            source.says("backup", tmp_path / "backup")
        finally:
            stop.set()
    assert [one.result() for one in entering] == [None] * len(teams)
    paths = [f"rounds/final/{one}" for one in ("awards/", "leaderboard/?board=private")]
    paths += ["rounds/open/leaderboard/", "ledger/"]
    settled = [source.api().read(path) for path in paths]
    source.close()

    target.says("restore", tmp_path / "backup")
    rows = target.contents()
    entries = rows["competition_submission"]
    # One moment: each team's counter agrees with its entries, and each entry has its work.
    for team in rows["competition_team"]:
        assert team["entries"] == sum(one["team_id"] == team["id"] for one in entries)
    evaluations = rows["judging_evaluation"]
    assert {one["submission_id"] for one in evaluations} == {one["id"] for one in entries}
    assert any(one["scored"] is None for one in evaluations)
    assert rows["judging_lease"] == []

    provider.delay = 0
    target.start("serve")
    assert [target.api().read(path) for path in paths] == settled
    assert target.is_signed_in(cookies)
    assert target.is_signed_in(target.sign_in(*then["logins"][0]))
    restored = [one for one in accepted if one[1] in str(entries)]
    assert {entry for _, entry, _ in restored} >= promised
    best, people = {}, {name: target.api(tokens[name]) for name in teams}
    for name, entry, answers in restored:
        expected = world.expected(answers, "public")
        assert people[name].once(entry, "scored")["public"] == expected
        best[name] = max(best.get(name, 0), expected["points"])
    eventually(
        lambda: {one["team"]: one["points"] for one in target.api().board(world)["results"]} == best
    )


OLDER_RELEASE = """
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
call_command("migrate", "account", "0005", verbosity=0)
loader = MigrationLoader(connection)
state = loader.project_state(list(loader.applied_migrations))
user = state.apps.get_model("accounts.User").objects.create(username="ann")
state.apps.get_model("account.EmailAddress").objects.create(user=user, email="ANN@example.org")
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_an_older_backup_is_migrated_even_where_the_new_tables_are_made(
    install, tmp_path, database
):
    """The next of allauth's migrations puts addresses in lower case."""
    source, target = install(), install(database)
    source.python(OLDER_RELEASE)
    source.says("backup", tmp_path / "backup")
    target.says("migrate")
    target.says("restore", tmp_path / "backup")
    [address] = target.contents()["account_emailaddress"]
    assert address["email"] == "ann@example.org"
