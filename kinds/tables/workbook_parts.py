"""Stands between openpyxl and a workbook's zip, and stops it before it holds or does too much.

openpyxl keeps all the XML that it has read, except for the rows and shared strings that it is done
with. So a second parser runs just ahead of it, and keeps that account.
"""

import zipfile
from typing import IO, NoReturn, Self
from xml.parsers import expat

from kinds.problems import Problem, TooLarge
from kinds.tables.rows import MAX_ROWS, Unreadable

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main "
_LET_GO, _FORMULA = (f"{_MAIN}row", f"{_MAIN}si"), f"{_MAIN}f"
_ELEMENT = 40  # Counted as so many bytes on top of its own, since each becomes an object.
_END_TAG = len("</x:row>\r\n")  # The parser tells only where it starts.


class MeteredParts:
    """As much of a `ZipFile` as openpyxl uses."""

    def __init__(self, archive: zipfile.ZipFile, name: str | None, max_unpacked: int) -> None:
        self._archive, self.filename = archive, name
        self.namelist = archive.namelist
        self.work_left = 4 * max_unpacked  # It reads a sheet more than once.
        self.room_left = max_unpacked // 5

    def open(self, name: str, mode: str = "r") -> "_Part":
        return _Part(self._archive.open(name), self)

    def read(self, name: str) -> bytes:
        with self.open(name) as part:
            return part.read()

    def spend(self, cost: int) -> None:
        self.work_left -= cost
        self.room_left -= cost

    def refuse(self) -> NoReturn:
        message = "The workbook holds too much. Save the one sheet as CSV."
        raise TooLarge(Problem(file=self.filename, message=message))


class _Part:
    def __init__(self, stream: IO[bytes], meter: MeteredParts) -> None:
        self._stream, self._meter = stream, meter
        self.close = stream.close
        self._streamed = True
        self._elements = self._items = self._longest_formula = 0
        self._began: dict[str, int] = {}
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.StartNamespaceDeclHandler = self._namespace
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            # In pieces, since zipfile would inflate it all before it looked at the stated size.
            self._streamed = False
            return b"".join(iter(lambda: self.read(16 * 1024), b""))
        piece, meter = self._stream.read(size), self._meter
        meter.spend(len(piece))
        self._parser.Parse(piece)
        if min(meter.work_left, meter.room_left) < 0 or self._items > MAX_ROWS:
            meter.refuse()
        return piece

    @property
    def _cost_so_far(self) -> int:
        return self._parser.CurrentByteIndex + self._elements * _ELEMENT

    def _doctype(self, *_: object) -> None:
        raise Unreadable("The workbook declares XML entities. Save it again, or as CSV.")

    def _namespace(self, prefix: str, address: str | None) -> None:
        if len(address or "") > 200:  # Every name in it would repeat it.
            self._meter.refuse()

    def _start(self, name: str, attributes: object) -> None:
        if name in _LET_GO or name == _FORMULA:
            self._began[name] = self._cost_so_far
        self._elements += 1
        self._meter.spend(_ELEMENT)

    def _end(self, name: str) -> None:
        if name not in self._began:
            return
        cost = self._cost_so_far - self._began.pop(name)
        if name == _FORMULA:  # An empty one may stand for any before it, which is then written out.
            self._longest_formula = max(self._longest_formula, cost)
            self._meter.work_left -= 10 * self._longest_formula
        elif self._streamed and not self._began:
            self._items += 1
            self._meter.room_left += cost + _END_TAG
