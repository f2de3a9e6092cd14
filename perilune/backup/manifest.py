"""What a backup says about itself, and where its parts are."""

import hashlib
from datetime import datetime

from pydantic import BaseModel

FORMAT = 1
MANIFEST, SECRET_KEY, DEMO_LOGINS = "manifest.json", "secret-key", "demo-logins.json"
FILES = "files/"


class SavedTable(BaseModel):
    columns: list[str]
    rows: int
    # Kept, since the record still names teams that are gone, and no new team may get their ids.
    last_id: int | None


class Manifest(BaseModel):
    format: int
    release: str
    made: datetime
    migrations: set[tuple[str, str]]
    tables: dict[str, SavedTable]
    key_digest: str

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def table_member(name: str) -> str:
    return f"tables/{name}.tsv"


def key_digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
