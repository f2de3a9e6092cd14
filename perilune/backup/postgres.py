import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import psycopg
from django.db import connection, transaction

from kinds.archives import MB
from perilune.backup import BackupFailed
from perilune.backup.schema import Table

# Whatever the server's own settings, values are written in full and in one way, with no time limit.
_SETTINGS = """
    SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL bytea_output = 'hex';
    SET LOCAL extra_float_digits = 3; SET LOCAL statement_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = 0
"""


@contextmanager
def snapshot() -> Iterator[None]:
    with transaction.atomic(durable=True), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute(_SETTINGS)
        yield


@contextmanager
def alone_with(tables: Sequence[Table]) -> Iterator[None]:
    with transaction.atomic(durable=True), connection.cursor() as cursor:
        cursor.execute(_SETTINGS)
        for table in tables:
            cursor.execute(f"LOCK TABLE {table.quoted}")
        yield


def dump(table: Table, target: IO[bytes]) -> int:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with cursor.copy(f"COPY {table.quoted} ({table.columns}) TO STDOUT") as rows:
            target.writelines(rows)
        return int(cursor.rowcount)


def load(table: Table, source: IO[bytes]) -> int:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        try:
            with cursor.copy(f"COPY {table.quoted} ({table.columns}) FROM STDIN") as rows:
                while piece := source.read(MB):
                    rows.write(piece)
        except (psycopg.DataError, psycopg.IntegrityError) as error:
            # The server's own message quotes the row.
            place = re.search(r"line \d+(, column \w+)?", error.diag.context or "")
            raise BackupFailed(
                f"PostgreSQL refuses {place[0] if place else 'a row'} of {table.name} "
                f"({type(error).__name__})."
            ) from None
        count = int(cursor.rowcount)
        cursor.execute(f"ANALYZE {table.quoted}")  # Or the first queries are planned blind.
        return count


def last_id(table: Table) -> int | None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
            [table.quoted, table.counter],
        )
        last: int | None = cursor.fetchone()[0]
        return last


def set_last_id(table: Table, last: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table.quoted, table.counter, last]
        )


def drop(tables: Sequence[Table]) -> None:
    names = [table.quoted for table in tables]
    with connection.cursor() as cursor:
        # A trigger's function outlives its table, and its migration could not make it again.
        cursor.execute(
            "SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger "
            "WHERE NOT tgisinternal AND tgrelid = ANY(%s::regclass[])",
            [names],
        )
        functions = cursor.fetchall()
        cursor.execute(f"DROP TABLE {', '.join(names)}")
        for (function,) in functions:
            cursor.execute(f"DROP FUNCTION {function}")
