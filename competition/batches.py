from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

BATCH = 500


def batched(items: Iterable[T]) -> Iterator[list[T]]:
    """As `itertools.batched` of Python 3.12, in a size that suits one query."""
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        yield batch
