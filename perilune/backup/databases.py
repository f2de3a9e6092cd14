"""What a backup needs from each database."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import IO, Protocol

from django.db import connection

from perilune.backup import postgres, sqlite
from perilune.backup.schema import Table


class Database(Protocol):
    def snapshot(self) -> AbstractContextManager[None]:
        """Inside it, every read sees the same moment, and no writer waits."""

    def alone_with(self, tables: Sequence[Table]) -> AbstractContextManager[None]:
        """One transaction with no other writer. Foreign keys are checked at its end."""

    def dump(self, table: Table, target: IO[bytes]) -> int:
        """Gives the number of rows, as `load` does."""

    def load(self, table: Table, source: IO[bytes]) -> int: ...

    def last_id(self, table: Table) -> int | None: ...

    def set_last_id(self, table: Table, last: int) -> None: ...

    def drop(self, tables: Sequence[Table]) -> None: ...


def database() -> Database:
    return sqlite if connection.vendor == "sqlite" else postgres
