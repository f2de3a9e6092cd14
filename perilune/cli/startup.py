import os
import sys
from typing import NoReturn


def fail(message: str) -> NoReturn:
    sys.exit(f"Error: {message}")


def load_settings() -> None:
    from django.conf import settings

    from judging.judges.environment import BadSetting

    os.environ["DJANGO_SETTINGS_MODULE"] = "perilune.settings"
    try:
        settings.DATA  # noqa: B018
    except BadSetting as error:
        fail(str(error))
    except OSError as error:
        fail(f"The data folder cannot be used ({error}). Set PERILUNE_DATA to another.")


def start_django() -> None:
    import django

    load_settings()
    django.setup()


def prepare() -> None:
    """Starts Django, with the database and the queue ready for use."""
    start_django()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    from perilune.celery import prepare_queue

    with FileLock(settings.DATA / "migrate.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            fail(f"The database cannot be opened ({error}). Check DATABASE_URL.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        prepare_queue()
