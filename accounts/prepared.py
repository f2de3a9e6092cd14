"""Queries whose SQL is built once.

Building a query costs Django several times what running it costs, so the few that every request
makes are written as usual, compiled on first use, and then only given their values.
"""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.postgresql.base import ServerBindingCursor

P = ParamSpec("P")
Row = TypeVar("Row")

_FIELDS: dict[type, "models.Field[Any, Any]"] = {
    int: models.BigIntegerField(),
    datetime: models.DateTimeField(),
    UUID: models.UUIDField(),
    str: models.TextField(),
}


class _Blank(models.Expression):
    """Stands in the query for the value at this place among the arguments."""

    def __init__(self, place: int, kind: type) -> None:
        super().__init__(next(one for base, one in _FIELDS.items() if issubclass(kind, base)))
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


class _Compiled:
    def __init__(self, queryset: Any, lock: str) -> None:
        self._iterable = queryset._iterable_class
        compiler = self._compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = compiler.as_sql()
        # SQLite has no row locks, and needs none: its transactions run one at a time.
        if lock and compiler.connection.features.has_select_for_update:
            self._sql += f" {lock}"
        converters = compiler.get_converters([one[0] for one in compiler.select])
        compiler.get_converters = lambda _: converters
        compiler.has_composite_fields = lambda _: False

    def run(self, values: list[object]) -> list[Any]:
        connection: Any = connections[DEFAULT_DB_ALIAS]
        parameters = [
            one.output_field.get_db_prep_value(values[one.place], connection)
            if isinstance(one, _Blank)
            else one
            for one in self._parameters
        ]
        with _cursor(connection) as cursor:
            cursor.execute(self._sql, parameters)
            with connection.wrap_database_errors:
                rows = cursor.cursor.fetchall()
        # Django's own iterable makes the models or tuples, from a compiler that has run already.
        compiler = object.__new__(type(self._compiler))
        vars(compiler).update(vars(self._compiler))
        compiler.connection, compiler.execute_sql = connection, lambda *_, **__: [rows]
        query = SimpleNamespace(get_compiler=lambda *_, **__: compiler)
        done = SimpleNamespace(db=DEFAULT_DB_ALIAS, query=query, _known_related_objects={})
        return list(self._iterable(done))


def _cursor(connection: Any) -> Any:
    if connection.vendor != "postgresql":
        return connection.cursor()
    # With the values sent apart, PostgreSQL plans the query once for each connection.
    connection.ensure_connection()
    with connection.wrap_database_errors:
        return connection._prepare_cursor(ServerBindingCursor(connection.connection))  # type: ignore[call-arg]


def prepared(
    build: Callable[P, models.QuerySet[Any, Row]], lock: str = ""
) -> Callable[P, list[Row]]:
    """Turns a function that gives a queryset into one that gives its rows.

    Arguments are positional: numbers, texts, times, UUIDs, or short lists of them that are not
    empty. The function runs once, with blanks for them, so it can only put them in the query.
    `lock` is a locking clause that Django has no word for.
    """

    @lru_cache(maxsize=64)
    def compiled(*kinds: type | tuple[type, ...]) -> _Compiled:
        places = iter(range(10**6))
        blanks: Any = [
            [_Blank(next(places), one) for one in kind]
            if isinstance(kind, tuple)
            else _Blank(next(places), kind)
            for kind in kinds
        ]
        return _Compiled(build(*blanks), lock)  # type: ignore[call-arg]

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        kinds: Any = [tuple(map(type, a)) if type(a) is list else type(a) for a in arguments]
        values = [item for one in arguments for item in (one if type(one) is list else [one])]
        return compiled(*kinds).run(values)

    return run  # type: ignore[return-value]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
