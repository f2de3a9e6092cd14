import io
import json
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import IO

from django.conf import settings
from django.core.cache import cache
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from kinds.archives import MB
from kinds.seals import is_sealed
from perilune.backup import BackupFailed, keys, manifest, schema
from perilune.backup.databases import database
from perilune.backup.manifest import Manifest, SavedTable
from perilune.backup.schema import Table
from perilune.whole_files import written_whole

# These have rows in an install that nobody has used.
_SELF_FILLING = ("django_content_type", "auth_permission", "django_session")


def restore(source: IO[bytes], *, new_key: bool = False) -> Manifest:
    """Leaves the database as the backup's release had it, for the caller to migrate."""
    archive, about = _opened(source)
    tables = schema.tables_after(about.migrations, "The backup")
    if {one.name: set(one.types) for one in tables} != {
        name: set(one.columns) for name, one in about.tables.items()
    }:
        raise BackupFailed(
            f"The backup's tables are not those of its migrations. Restore it with the very "
            f"code that made it (release {about.release})."
        )
    _require_unused(present := schema.tables_after(schema.applied(), "The database"))
    key = keys.key_to_use(archive, about.key_digest, new_key)
    left_out = () if keys.is_known(key, about.key_digest) else keys.KEYED_TABLES

    if not schema.applied() <= about.migrations:
        # Not every migration can be undone, and there is nothing to keep.
        with database().alone_with(present):
            _require_unused(present)
            database().drop(present)
            MigrationRecorder(connection).flush()
    schema.migrate_to(about.migrations)
    cache.clear()  # In Redis, it may outlive another database.
    with ExitStack() as undo:
        with database().alone_with(tables):
            _require_unused(tables)
            with connection.cursor() as cursor:
                for table in tables:
                    cursor.execute(f"DELETE FROM {table.quoted}")
            for table in tables:
                if table.name not in left_out:
                    _load_table(archive, table, about.tables[table.name])
            _load_files(archive, undo)
            keys.install(key)
        undo.pop_all()
    return about


def _opened(source: IO[bytes]) -> tuple[zipfile.ZipFile, Manifest]:
    if not is_sealed(source):
        raise BackupFailed("The file is damaged, cut short, or no backup: its checksum is wrong.")
    try:
        archive = zipfile.ZipFile(source)
        stated = json.loads(archive.read(manifest.MANIFEST))
        if stated["format"] > manifest.FORMAT:
            raise BackupFailed("The backup is from a newer release. Upgrade Perilune first.")
        return archive, Manifest.model_validate(stated)
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
        raise BackupFailed("The file is no backup: it has no manifest that can be read.") from None


def _require_unused(tables: Sequence[Table]) -> None:
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"SELECT 1 FROM {table.quoted} LIMIT 1")
            if cursor.fetchall() and table.name not in _SELF_FILLING:
                raise BackupFailed(
                    f"This install has data (in {table.name}), and a restore never overwrites. "
                    "Set PERILUNE_DATA to a new folder, or DATABASE_URL to a new database."
                )


def _load_table(archive: zipfile.ZipFile, table: Table, saved: SavedTable) -> None:
    in_order = Table(table.name, {name: table.types[name] for name in saved.columns}, table.counter)
    member = archive.open(manifest.table_member(table.name))
    with io.BufferedReader(member, MB) as lines:  # type: ignore[type-var]
        rows = database().load(in_order, lines)
    if rows != saved.rows:
        raise BackupFailed(f"The backup has {rows:,} rows of {table.name}, not {saved.rows:,}.")
    if saved.last_id:
        database().set_last_id(table, saved.last_id)


def _load_files(archive: zipfile.ZipFile, undo: ExitStack) -> None:
    for member in archive.namelist():
        name = member.removeprefix(manifest.FILES)
        # A name is never used for other content, so one that the store still has is right.
        if name != member and not default_storage.exists(name):
            with archive.open(member) as content:
                default_storage.save(name, File(content))
            undo.callback(default_storage.delete, name)
        elif member == manifest.DEMO_LOGINS and not settings.DEMO_LOGINS.exists():
            with written_whole(settings.DEMO_LOGINS, replace=False) as file:
                file.write(archive.read(member))
            undo.callback(settings.DEMO_LOGINS.unlink)
