"""Saving everything that is stored to one file, and getting it back."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from perilune.cli.startup import fail, prepare, start_django

Place = Annotated[str, typer.Argument(help="A path, or store://NAME in the object store.")]


def backup(file: Place) -> None:
    """Save everything to one file. The site can stay up."""
    start_django()
    from perilune.backup import places, saving

    with _reporting(file, "No backup was made."), places.new_file(file) as target:
        about = saving.save(target)
    print(f"Saved {about.rows:,} rows to {file}.")


def restore(
    file: Place,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Go on without the backup's secret key.")
    ] = False,
) -> None:
    """Fill a new install from a backup, on either database."""
    start_django()
    from django.conf import settings
    from filelock import FileLock

    from judging.models import Lease
    from perilune.backup import places, restoring

    with (
        _reporting(file, "Nothing was restored."),
        places.existing_file(file) as source,
        FileLock(settings.DATA / "migrate.lock"),
    ):
        about = restoring.restore(source, new_key=new_key)
    prepare()
    Lease.objects.all().delete()  # Their workers belong to the other install.
    print(f"Restored the backup of {about.made:%Y-%m-%d %H:%M:%S} UTC, with {about.rows:,} rows.")


@contextmanager
def _reporting(file: str, outcome: str) -> Iterator[None]:
    from django.db import Error, IntegrityError
    from redis import RedisError

    from perilune.backup import BackupFailed

    # So that a stop clears up after itself, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except BackupFailed as error:
        fail(f"{error} {outcome}")
    except OSError as error:
        fail(f"{file}: {error.strerror or error}. {outcome}")
    except IntegrityError:  # Its message quotes the row.
        fail(f"The backup's rows break a constraint of the database. {outcome}")
    except Error as error:
        fail(f"The database failed ({str(error).partition(chr(10))[0]}). {outcome}")
    except RedisError as error:
        fail(f"Redis cannot be reached to clear its cache ({error}). {outcome}")


COMMANDS: tuple[Callable[..., None], ...] = (backup, restore)
