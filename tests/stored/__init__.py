"""A backup from each release, and what its site showed. Every later release must open them all.

`python -m tests.stored.make` writes this release's. Its accounts and keys exist nowhere else.
"""

import json
from pathlib import Path

FOLDER = Path(__file__).parent
BACKUPS = sorted(FOLDER.glob("*.zip"))


def recorded(backup):
    return json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))
