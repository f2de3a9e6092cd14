from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

BATCH = 500
# Of entries that are whole tables of results, each of which can take megabytes.
FEW = 5


def batched(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    """As `itertools.batched` of Python 3.12, in a size that suits one query."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
