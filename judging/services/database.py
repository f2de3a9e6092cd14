"""Django's ORM for code on an event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, Self, TypeVar

from django.db import connections

P = ParamSpec("P")
T = TypeVar("T")


class Database:
    """One thread and so one connection, which runs calls in order and is closed at the end."""

    def __enter__(self) -> Self:
        self._thread = ThreadPoolExecutor(1, "database")
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.submit(connections.close_all)
        self._thread.shutdown()

    async def __call__(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        call = self._thread.submit(partial(function, *args, **kwargs))
        # Shielded, so that a save which was handed over still happens when its caller is stopped.
        return await asyncio.shield(asyncio.wrap_future(call))
