"""The tables as they stand after some migrations, which need not be all of this release's."""

from dataclasses import dataclass

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Field, ForeignKey, Model
from django.db.models.fields import AutoFieldMixin

from perilune.backup import BackupFailed

Migrations = set[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    name: str
    types: dict[str, str]  # Each column's kind of field.
    counter: str | None  # The column that numbers its rows.

    @property
    def quoted(self) -> str:
        return connection.ops.quote_name(self.name)

    @property
    def columns(self) -> str:
        return ", ".join(map(connection.ops.quote_name, self.types))


def applied() -> Migrations:
    return set(MigrationRecorder(connection).applied_migrations())


def tables_after(migrations: Migrations, whose: str) -> list[Table]:
    loader = MigrationLoader(None)
    if unknown := sorted(migrations - set(loader.graph.nodes)):
        raise BackupFailed(
            f"{whose} is from a newer release: this one has no migration {'.'.join(unknown[0])}. "
            "Upgrade Perilune first."
        )
    models = loader.project_state(sorted(migrations)).apps.get_models(include_auto_created=True)
    return [_table(model) for model in models if model._meta.managed and not model._meta.proxy]


def migrate_to(migrations: Migrations) -> None:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(
        [], [(step, back) for step, back in plan if (step.app_label, step.name) in migrations]
    )


def _table(model: type[Model]) -> Table:
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    counter = next((one.column for one in fields if isinstance(one, AutoFieldMixin)), None)
    return Table(model._meta.db_table, {str(one.column): _type(one) for one in fields}, counter)


def _type(field: "Field[object, object]") -> str:
    if isinstance(field, ForeignKey):
        return _type(field.target_field)
    return field.get_internal_type()
