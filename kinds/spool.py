"""Long lists that are kept in a temporary file. It has no name, and goes when they do."""

import marshal
import weakref
from array import array
from collections.abc import Callable, Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar

from kinds.archives import MB

T = TypeVar("T")

_LENGTH_BYTES = 4


class Spool(Generic[T]):
    """Only the list that was read last is in memory. All are written before any is read."""

    def __init__(self, make: Callable[..., T]) -> None:
        self._make = make
        self._file = SpooledTemporaryFile(MB)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._last: tuple[object, list[T]] = (None, [])
        self.size = 0

    def write(self, arguments: tuple[object, ...]) -> int:
        place, packed = self.size, marshal.dumps(arguments)  # type: ignore[arg-type]
        self.size += self._file.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
        return place

    def read(self, places: Sequence[int]) -> list[T]:
        if self._last[0] is not places:
            self._last = (None, [])
            self._last = (places, list(map(self._item, places)))
        return self._last[1]

    def _item(self, place: int) -> T:
        self._file.seek(place)
        length = int.from_bytes(self._file.read(_LENGTH_BYTES))
        return self._make(*marshal.loads(self._file.read(length)))


class Spooled(Sequence[T]):
    """One list in a spool. A change to one of its items does not last."""

    def __init__(self, spool: Spool[T]) -> None:
        self._spool, self._places = spool, array("Q")

    def add(self, *arguments: object) -> None:
        """Adds the item that the spool makes of these."""
        self._places.append(self._spool.write(arguments))

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[T]:
        return iter(self._spool.read(self._places))

    def __getitem__(self, index: Any) -> Any:
        return self._spool.read(self._places)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
