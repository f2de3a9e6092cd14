"""The product's settings, on a scratch folder and clear of the developer's own environment."""

import atexit
import os
import shutil
import tempfile

ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"

for name in list(os.environ):
    if name.startswith("PERILUNE_") or name in ("DATABASE_URL", "CELERY_BROKER_URL", "EMAIL_URL"):
        del os.environ[name]
os.environ["PERILUNE_DATA"] = tempfile.mkdtemp(prefix="perilune-tests-")
atexit.register(shutil.rmtree, os.environ["PERILUNE_DATA"], ignore_errors=True)
os.environ["PERILUNE_TOKEN_RATE"] = "1000000"
if ON_POSTGRES:
    os.environ["DATABASE_URL"] = "postgresql://perilune@127.0.0.1/postgres"  # See conftest.py.

from perilune.settings import *  # noqa: E402, F403
from perilune.store_settings import DATA, DATABASES  # noqa: E402

if not ON_POSTGRES:
    # A file rather than memory, so that threads lock it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
