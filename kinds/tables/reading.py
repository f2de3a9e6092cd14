"""Reads CSV with any usual separator, JSON, JSON Lines and xlsx."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product
from pathlib import PurePosixPath
from typing import IO

from kinds.tables.rows import HEADER_WITHIN, Row, Table, Unreadable
from kinds.tables.workbooks import sheet_rows
from kinds.text import NOT_UTF8

EXTENSIONS = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx")
SEPARATORS = ",;\t|"
MAX_LINE_CHARACTERS = 1_000_000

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
            if _is_json(table.file or "", start):
                yield from table.from_records(_json_records(text))
            else:
                yield from table.from_grid(_csv_grid(_lines(text), table))
    except UnicodeDecodeError:
        table.give_up(NOT_UTF8)
    except Unreadable as error:
        table.give_up(str(error), error.row)


def parse_json(text: str, first_line: int = 1) -> object:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Unreadable(
            f"The JSON is broken at column {error.colno}: {error.msg}. "
            "Look for a comment, a code fence or a comma too many.",
            line,
        ) from None
    except (RecursionError, ValueError):
        raise Unreadable("The JSON is nested too deeply or holds an endless number.") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"A JSON object gives the key {key[:60]!a} more than once.")
    return record


def _is_json(name: str, start: bytes) -> bool:
    opening = b"".join(start.removeprefix(b"\xef\xbb\xbf").split())
    named = PurePosixPath(name).suffix.lower() in (".json", ".jsonl", ".ndjson")
    return named or opening.startswith((b"[{", b'{"'))


def _lines(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), start=1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise Unreadable(f"The line has over {MAX_LINE_CHARACTERS:,} characters.", number)
        yield line


def _json_records(text: IO[str]) -> Iterable[tuple[int, object]]:
    first = next((line for line in text if line.strip()), "").strip()
    text.seek(0)
    if first.startswith("{") and first.endswith("}") and _listed(parse_json(first)) is None:
        lines = enumerate(_lines(text), start=1)
        return ((at, parse_json(line.strip(), at)) for at, line in lines if line.strip())
    if (records := _listed(parse_json(text.read()))) is None:
        raise Unreadable("Expected a JSON list with an object for each row.")
    return enumerate(records, start=1)


def _listed(document: object) -> list[object] | None:
    """The rows of a bare list, or of an object that wraps one, as the API's body does."""
    if isinstance(document, dict):
        lists = [
            v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)
        ]
        return lists[0] if len(lists) == 1 else None
    return document if isinstance(document, list) else None


def _csv_grid(lines: Iterator[str], table: Table) -> Iterator[Sequence[str]]:
    head = list(islice(lines, HEADER_WITHIN))
    # The separator is the one under which some line names the columns, so nothing is guessed.
    header_at, separator = max(
        product(range(len(head)), SEPARATORS),
        key=lambda at: table.named_in(head[at[0]].replace('"', "").split(at[1])),
        default=(0, ","),
    )
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    rows = 0
    try:
        # A title above the header may use quotes as it likes.
        for cells in chain(
            reader(head[:header_at]), reader(chain(head[header_at:], lines), strict=True)
        ):
            rows += 1
            yield cells
    except csv.Error:
        raise Unreadable(
            "A cell's double quotes do not pair up. Put quotes around the whole cell, "
            'and write a quote inside it twice ("").',
            rows + 1,
        ) from None
