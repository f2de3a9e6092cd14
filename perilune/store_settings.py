"""Where state is kept: the data folder, the database, the cache, the queue and the rates."""

import os
from typing import Any

import environ

from judging.judges.environment import BadSetting
from perilune.data_folder import data_folder, private_file

DATA = data_folder()

_database_url = os.environ.get("DATABASE_URL", "")
_database: dict[str, Any]
if _database_url.startswith(("postgres://", "postgresql://")):
    _database = environ.Env.db_url_config(_database_url) | {"CONN_HEALTH_CHECKS": True}
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        "prepare_threshold": 1,  # Only for accounts.prepared. Django's own cursors never prepare.
        # The pool's own wait between reconnections doubles for five minutes unless cut short.
        "pool": {"min_size": 1, "max_size": 16, "timeout": 10, "reconnect_timeout": 5},
    } | _database.get("OPTIONS", {})
elif not _database_url or _database_url.startswith("sqlite:///"):
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": _database_url.removeprefix("sqlite:///") or private_file(DATA / "perilune.sqlite3"),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "timeout": 60,
            "transaction_mode": "IMMEDIATE",
        },
    }
else:
    raise BadSetting("DATABASE_URL must start with postgresql:// or sqlite:///.")
DATABASES = {"default": _database}

# Login's rate limits and used two-factor codes live here, so every process must share it.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

QUEUE_FILE = None if os.environ.get("CELERY_BROKER_URL") else DATA / "queue.sqlite3"
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or f"sqla+sqlite:///{QUEUE_FILE}"


def _rate(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not (text.isdecimal() and 0 < int(text) <= 10**6):
        raise BadSetting(f"{variable} must be a whole number of requests a second, 1 to 1000000.")
    return int(text)


TOKEN_RATE = _rate("PERILUNE_TOKEN_RATE", 20)
ADDRESS_RATE = _rate("PERILUNE_ADDRESS_RATE", 100)
