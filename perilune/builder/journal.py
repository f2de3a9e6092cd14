"""Keeps each reply from the moment that it comes, so that no later run buys it again."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class Journal:
    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        self._database = sqlite3.connect(path, isolation_level=None)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, copy TEXT, reply TEXT)"
        )

    def shelf(self, *identity: object, copy: str = "") -> "Shelf":
        """For one model. `identity` is all that its replies depend on, besides the question."""
        return Shelf(self._database, json.dumps([copy, *identity], sort_keys=True), copy)

    def forget(self, copy: str) -> None:
        self._database.execute("DELETE FROM replies WHERE copy = ?", [copy])

    def close(self) -> None:
        self._database.close()


@dataclass(frozen=True)
class Shelf:
    """Questions and replies are whatever JSON can hold."""

    _database: sqlite3.Connection
    _identity: str
    _copy: str

    def __contains__(self, question: object) -> bool:
        query = "SELECT 1 FROM replies WHERE key = ?"
        return self._database.execute(query, [self._key(question)]).fetchone() is not None

    def __getitem__(self, question: object) -> Any:
        query = "SELECT reply FROM replies WHERE key = ?"
        return json.loads(self._database.execute(query, [self._key(question)]).fetchone()[0])

    def __setitem__(self, question: object, reply: object) -> None:
        row = [self._key(question), self._copy, json.dumps(reply, separators=(",", ":"))]
        self._database.execute("REPLACE INTO replies VALUES (?, ?, ?)", row)

    def _key(self, question: object) -> bytes:
        return hashlib.sha256((self._identity + json.dumps(question)).encode()).digest()
