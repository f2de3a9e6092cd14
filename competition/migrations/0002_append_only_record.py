"""The database itself refuses to change an audit event, or to delete a published round's."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_KEPT = " OR ".join(
    f'NEW."{name}" <> OLD."{name}"'
    for name in ("id", "round_id", "automatic", "look", "action", "reason", "at")
)
# A link may be emptied when its account or team goes, and nothing else.
_LINKS = " OR ".join(
    f"NEW.{name} <> coalesce(OLD.{name}, 0)" for name in ("actor_id", "team_id", "person_id")
)
_NUMBER = "coalesce(NEW.team_number, 0) <> coalesce(OLD.team_number, 0)"
_PUBLISHED = (
    "EXISTS (SELECT 1 FROM competition_round WHERE id = OLD.round_id AND stored_state <> 'draft')"
)
_MESSAGE = "'The record can only be added to.'"


def add_triggers(_: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for change, forbidden in (
        ("UPDATE", f"{_KEPT} OR {_LINKS} OR {_NUMBER}"),
        ("DELETE", _PUBLISHED),
    ):
        name = f"record_refuses_{change.lower()}"
        trigger = f"CREATE TRIGGER {name} BEFORE {change} ON competition_auditevent FOR EACH ROW"
        if editor.connection.vendor == "sqlite":
            editor.execute(f"{trigger} WHEN {forbidden} BEGIN SELECT RAISE(ABORT, {_MESSAGE}); END")
        else:
            editor.execute(
                f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                f"IF {forbidden} THEN RAISE integrity_constraint_violation "
                f"USING MESSAGE = {_MESSAGE}; END IF; RETURN coalesce(NEW, OLD); END $$"
            )
            editor.execute(f"{trigger} EXECUTE FUNCTION {name}()")


class Migration(migrations.Migration):
    dependencies = [("competition", "0001_initial")]
    operations = [migrations.RunPython(add_triggers)]
