"""Reads CSV with any usual separator, JSON, JSON Lines and xlsx."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO

from kinds.tables.json_records import json_records
from kinds.tables.lines import MAX_LINE_CHARACTERS, Lines
from kinds.tables.rows import HEADER_WITHIN, MAX_COLUMNS, Row, Table, Unreadable
from kinds.tables.workbooks import sheet_rows
from kinds.text import NOT_UTF8

SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_LINE_CHARACTERS)


def read_table(stream: IO[bytes], table: Table, *, max_unpacked: int) -> Iterator[Row]:
    """The rows of a seekable file. Whatever is wrong with it goes to `table.problems`."""
    start = stream.read(1024)
    stream.seek(0)
    try:
        if start.startswith(b"PK\x03\x04"):
            yield from table.from_grid(sheet_rows(stream, table, max_unpacked))
        elif start.startswith(b"\xd0\xcf\x11\xe0"):
            raise Unreadable("This is an old or encrypted Excel file. Save it as xlsx or CSV.")
        elif not start.strip():
            raise Unreadable("The file is empty.")
        elif b"\x00" in start[:2]:
            raise Unreadable(NOT_UTF8)
        else:
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
            if is_json(table.file or "", start):
                yield from table.from_records(json_records(text, table))
            else:
                yield from table.from_grid(_csv_grid(text, table))
    except UnicodeDecodeError:
        table.give_up(NOT_UTF8)
    except Unreadable as error:
        table.give_up(str(error), error.row)


def is_json(name: str, start: bytes) -> bool:
    opening = b"".join(start.removeprefix(b"\xef\xbb\xbf").split())
    named = PurePosixPath(name).suffix.lower() in (".json", ".jsonl", ".ndjson")
    return named or opening.startswith((b"[{", b'{"'))


def header_and_separator(text: IO[str], table: Table) -> tuple[int, str]:
    """The separator is the one under which some line names the columns, so nothing is guessed."""
    named = {
        (at, mark): table.named_in(line.replace('"', "").split(mark, MAX_COLUMNS))
        for at, line in enumerate(islice(Lines(text).each_a_row(), HEADER_WITHIN))
        for mark in SEPARATORS
    }
    text.seek(0)
    return max(named, key=named.__getitem__, default=(0, ","))


def _csv_grid(text: IO[str], table: Table) -> Iterator[Sequence[str]]:
    header_at, separator = header_and_separator(text, table)
    lines = Lines(text)
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    rows = 0
    try:
        # A title above the header may use quotes as it likes.
        for cells in chain(reader(islice(lines, header_at)), reader(lines, strict=True)):
            rows += 1
            lines.end_row()
            if len(cells) > MAX_COLUMNS:
                raise Unreadable(f"The row has over {MAX_COLUMNS:,} cells.", rows)
            yield cells
    except csv.Error:
        raise Unreadable(
            "A cell's double quotes do not pair up. Put quotes around the whole cell, "
            'and write a quote inside it twice ("").',
            rows + 1,
        ) from None
