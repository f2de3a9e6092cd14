from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from django.db import connection, transaction

from perilune.backup import sqlite_rows
from perilune.backup.schema import Table

_CACHE_KIB = 64 * 1024


@contextmanager
def snapshot() -> Iterator[None]:
    # Not `atomic`, which is set to take the write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.connection.rollback()


@contextmanager
def alone_with(tables: Sequence[Table]) -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")  # Random ids land all over an index.
    # Checked as it goes, each row that others wait for would cost a scan of their tables.
    with connection.constraint_checks_disabled(), transaction.atomic(durable=True):
        yield
        connection.check_constraints()


def dump(table: Table, target: IO[bytes]) -> int:
    line, count = sqlite_rows.writer(table.types.values()), 0
    # With a plus, a value comes as it is stored, and passes through none of Django's converters.
    columns = ", ".join(f"+{connection.ops.quote_name(name)}" for name in table.types)
    with connection.wrap_database_errors:
        for row in connection.connection.execute(f"SELECT {columns} FROM {table.quoted}"):
            target.write(line(row))
            count += 1
    return count


def load(table: Table, source: IO[bytes]) -> int:
    blanks = ", ".join(["?"] * len(table.types))
    with connection.wrap_database_errors:
        cursor = connection.connection.executemany(
            f"INSERT INTO {table.quoted} ({table.columns}) VALUES ({blanks})",
            map(sqlite_rows.reader(table.types.values()), source),
        )
        return int(cursor.rowcount)


def last_id(table: Table) -> int | None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table.name])
        return cursor.fetchone()[0] or None


def set_last_id(table: Table, last: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table.name])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table.name, last])


def drop(tables: Sequence[Table]) -> None:
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"DROP TABLE {table.quoted}")
