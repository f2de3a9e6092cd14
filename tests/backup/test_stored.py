"""Every release's stored database opens whole, whatever migrations have come since."""

import pytest

from kinds import revealed
from tests.stored import BACKUPS, recorded
from tests.support.bundles import World

# A migration that adds a model adds rows to these.
GROWING = ("auth_permission", "django_content_type")


def as_recorded(now, then):
    """Without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_recorded(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_recorded, now, then))
    return now


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_stored_database_opens_whole(install, backup, database):
    site, then = install(database), recorded(backup)
    site.says("restore", backup)
    rows = {table: len(found) for table, found in site.contents().items()}
    kept = {table: count for table, count in then["rows"].items() if table not in GROWING}
    assert as_recorded(rows, kept) == kept

    site.start("serve")
    people = {name: site.api(token) for name, token in then["tokens"].items()}
    for name, answers in then["shown"].items():
        # Backwards, so that each record is read before a new look at hidden data adds to it.
        for path, answer in reversed(answers.items()):
            assert as_recorded(people[name].read(path), answer) == answer, path
    for login in then["logins"]:
        assert site.is_signed_in(site.sign_in(*login))
    assert revealed.verify(site.api().get("rounds/final/revealed.zip").content, "a.zip").ranks == 8

    world = World("open").rotated()
    answers = world.perfect("a")
    sent = people["cy"].submit(world, answers)
    assert people["cy"].once(sent, "scored")["public"] == world.expected(answers, "public")
