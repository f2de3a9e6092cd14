import os
import sys
from typing import NoReturn


def fail(message: str) -> NoReturn:
    sys.exit(f"Error: {message}")


def read_settings() -> None:
    """Raises `BadSetting`."""
    from django.conf import settings

    from judging.judges.environment import BadSetting

    os.environ["DJANGO_SETTINGS_MODULE"] = "perilune.settings"
    try:
        settings.DATA  # noqa: B018
    except OSError as error:
        raise BadSetting(
            f"The data folder cannot be used ({error}). Set PERILUNE_DATA to another."
        ) from None


def load_settings() -> None:
    from judging.judges.environment import BadSetting

    try:
        read_settings()
    except BadSetting as error:
        fail(str(error))


def start_django() -> None:
    import django

    load_settings()
    django.setup()


def prepare() -> None:
    """Starts Django, with the database and the queue ready for use."""
    start_django()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError
    from filelock import FileLock

    from perilune.celery import prepare_queue
    from perilune.probes import unapplied_migrations

    with FileLock(settings.DATA / "migrate.lock"):
        try:
            unapplied = unapplied_migrations()
        except OperationalError as error:
            fail(f"The database cannot be opened ({error}). Check DATABASE_URL.")
        if unapplied:
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        prepare_queue()


def listen_on(host: str | None, port: int) -> None:
    """Comes before the settings are read, which it and every child process then agree on."""
    os.environ["PERILUNE_PORT"] = str(port)
    if host is not None:
        os.environ["PERILUNE_HOST"] = host


def refuse_unsafe_settings() -> None:
    from perilune.exposure import unsafe_settings

    load_settings()
    for fault in unsafe_settings():
        fail(" ".join(fault))


def refuse_unsafe_accounts() -> None:
    from django.conf import settings
    from django.db import DatabaseError, connection

    from perilune.exposure import unsafe_accounts

    if not settings.IS_PUBLIC:
        return
    start_django()
    try:
        for fault in unsafe_accounts():
            fail(" ".join(fault))
    except DatabaseError as error:
        fail(f"The database is not ready ({type(error).__name__}). Run perilune doctor.")
    # This process only watches others from here on.
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]
