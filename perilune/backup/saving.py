import io
import shutil
import zipfile
from contextlib import suppress
from importlib.metadata import version
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from kinds.archives import MB
from kinds.seals import seal
from perilune.backup import BackupFailed, keys, manifest, schema
from perilune.backup.databases import database
from perilune.backup.manifest import Manifest, SavedTable
from perilune.storage import names_in


def save(target: IO[bytes]) -> Manifest:
    """It changes nothing, so a new release can save a database that it has not yet migrated."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        about = _save_tables(archive)
        archive.writestr(manifest.MANIFEST, about.model_dump_json(indent=1))
        if keys.is_generated():
            archive.writestr(manifest.SECRET_KEY, settings.SECRET_KEY)
        if settings.DEMO_LOGINS.exists():
            archive.write(settings.DEMO_LOGINS, manifest.DEMO_LOGINS)
        for name in names_in(default_storage):
            _save_file(archive, name)
    seal(target)
    return about


def _save_tables(archive: zipfile.ZipFile) -> Manifest:
    source, saved = database(), {}
    with source.snapshot():
        made, migrations = timezone.now(), schema.applied()
        if not migrations:
            raise BackupFailed("No install is here. Check PERILUNE_DATA and DATABASE_URL.")
        for table in schema.tables_after(migrations, "The database"):
            member = archive.open(manifest.table_member(table.name), "w", force_zip64=True)
            with io.BufferedWriter(member, MB) as lines:
                rows = source.dump(table, lines)
            last_id = source.last_id(table) if table.counter else None
            saved[table.name] = SavedTable(columns=list(table.types), rows=rows, last_id=last_id)
    return Manifest(
        format=manifest.FORMAT,
        release=version("perilune"),
        made=made,
        migrations=migrations,
        tables=saved,
        key_digest=manifest.key_digest(settings.SECRET_KEY),
    )


def _save_file(archive: zipfile.ZipFile, name: str) -> None:
    with (
        suppress(FileNotFoundError),  # The site has deleted it meanwhile.
        default_storage.open(name) as file,
        archive.open(manifest.FILES + name, "w", force_zip64=True) as member,
    ):
        shutil.copyfileobj(file, member, MB)
