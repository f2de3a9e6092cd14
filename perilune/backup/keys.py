"""The secret key. A generated one travels in the backup, and one from the environment does not."""

import os
import zipfile

from django.conf import settings

from perilune.backup import BackupFailed, manifest
from perilune.whole_files import written_whole

# Their rows cannot be read without the key that they were written with.
KEYED_TABLES = ("django_session", "mfa_authenticator")


def is_generated() -> bool:
    return not os.environ.get("PERILUNE_SECRET_KEY")


def is_known(key: str, digest: str) -> bool:
    return digest in map(manifest.key_digest, [key, *settings.SECRET_KEY_FALLBACKS])


def key_to_use(archive: zipfile.ZipFile, digest: str, accept_new: bool) -> str:
    current: str = settings.SECRET_KEY
    carried = manifest.SECRET_KEY in archive.namelist()
    if carried and is_generated():
        return archive.read(manifest.SECRET_KEY).decode()
    if accept_new or is_known(current, digest):
        return current
    where = (
        f"the key in the backup (unzip -p FILE {manifest.SECRET_KEY})"
        if carried
        else "what it was when the backup was made"
    )
    raise BackupFailed(
        f"The backup was made with another secret key. Set PERILUNE_SECRET_KEY to {where}. "
        "Or add --new-key, which signs everyone out and turns off their two-factor login."
    )


def install(key: str) -> None:
    if key == settings.SECRET_KEY:
        return
    # The folder may also serve another database, which needs the key that it has now.
    aside = f"secret-key.replaced-{manifest.key_digest(settings.SECRET_KEY)[:8]}"
    for name, text in ((aside, settings.SECRET_KEY), ("secret-key", key)):
        with written_whole(settings.DATA / name, replace=True) as file:
            file.write(text.encode())
    settings.SECRET_KEY = key  # For the migrations that follow.
