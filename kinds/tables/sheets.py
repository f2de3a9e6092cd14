"""One table that a user sent, as a file or as JSON records, before its columns are known."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

from kinds.problems import Problems
from kinds.tables.reading import header_and_separator, is_json, read_table
from kinds.tables.rows import MAX_CELL_CHARACTERS, MAX_ROWS, Row, Table, Unreadable
from kinds.tables.writing import CANARY
from kinds.text import tidy

Columns = dict[str, list[str]]

# A file of these bytes alone has no cell to tidy: no space, quote or accent.
_PLAIN = b"\r\n" + bytes(range(0x21, 0x7F)).replace(b'"', b"")


@dataclass
class WholeTable:
    table: Table
    cells: Columns
    numbers: Sequence[int | None]

    def row(self, place: int) -> Row:
        cells = {name: column[place] for name, column in self.cells.items()}
        return Row(self.table, self.numbers[place], cells)


@dataclass
class Sheet:
    file: str | None = None
    stream: IO[bytes] | None = None
    records: Iterable[object] = ()
    max_unpacked: int = 0
    problems: Problems = field(default_factory=Problems)

    def rows(
        self, columns: Sequence[str], optional: Sequence[str] = (), *, only: bool = False
    ) -> tuple[Table, Iterator[Row]]:
        table = Table(self.file, columns, self.problems, optional=optional, only=only)
        if self.stream is None:
            return table, table.from_records(enumerate(self.records, start=1))
        self.stream.seek(0)
        return table, read_table(self.stream, table, max_unpacked=self.max_unpacked)

    def whole(self, columns: Sequence[str], optional: Sequence[str] = ()) -> WholeTable:
        """The same cells as `rows` gives, and for a regular CSV file many times sooner."""
        table, rows = self.rows(columns, optional)
        if self.stream and (found := _regular_csv(self.stream.read(), table)):
            return found
        table, rows = self.rows(columns, optional)
        found = WholeTable(table, {name: [] for name in (*columns, *optional)}, numbers := [])
        for row in rows:
            numbers.append(row.number)
            for name, column in found.cells.items():
                column.append(row[name])
        return found


def _regular_csv(content: bytes, table: Table) -> WholeTable | None:
    """None for anything that takes a closer look: that is the row reader's to mend or refuse."""
    endless = max(content.count(b"\n"), content.count(b"\r")) >= MAX_ROWS
    if endless or b"\0" in content or is_json(table.file or "", content[:1024]):
        return None
    try:
        text = io.StringIO(content.decode("utf-8-sig").rstrip("\r\n"), newline="")
        _, separator = header_and_separator(text, table)
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        header = table.find_header(iter([(1, next(reader, []))]))
        # In one list. A list for each row would keep the garbage collector busy.
        flat, width = list[str](), len(header)
        for row in reader:
            if len(row) != width:
                return None
            flat += row
    except (Unreadable, csv.Error, ValueError):
        return None
    if not (flat and header[-1]) or CANARY in header or max(map(len, flat)) > MAX_CELL_CHARACTERS:
        return None
    if content.removeprefix(codecs.BOM_UTF8).translate(None, _PLAIN + separator.encode()):
        flat = list(map(tidy, flat))
    count = len(flat) // width
    cells = {
        name: flat[header.index(name) :: width] if name in header else [""] * count
        for name in (*table.columns, *table.optional)
    }
    if "" in (first := cells[table.columns[0]]) or "```" in first:
        return None
    return WholeTable(table, cells, range(2, count + 2))
