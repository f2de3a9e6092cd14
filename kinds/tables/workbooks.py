"""Reads xlsx a row at a time, so that a sheet with one far-off cell costs no memory."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, Any

from kinds.archives import open_zip
from kinds.problems import BadInput
from kinds.tables.rows import HEADER_WITHIN, Table, Unreadable

MAX_ROWS = 1_048_576
MAX_COLUMNS = 64

# These are about styles and extensions, which do not matter here.
warnings.filterwarnings("ignore", module="openpyxl")


def sheet_rows(stream: IO[bytes], table: Table, max_unpacked: int) -> Iterator[Sequence[object]]:
    """The rows of the one sheet that has the table's columns."""
    import openpyxl  # Slow to import, and rarely needed.

    try:
        open_zip(stream, table.file, max_unpacked)
        sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
        fitting = [sheet for sheet in sheets if _has_header(sheet, table)]
        if len(fitting) > 1:
            raise Unreadable("Several sheets have the columns. Keep only the one that you mean.")
        for number, cells in enumerate(_cells((fitting or sheets)[0]), start=1):
            if number > MAX_ROWS:
                raise Unreadable(f"The sheet has over {MAX_ROWS:,} rows.")
            yield cells
    except (BadInput, Unreadable):
        raise
    except Exception:  # A damaged workbook fails in the zip, the XML or the reader, in any way.
        raise Unreadable("This is not a readable xlsx file. Save it again, or as CSV.") from None


def _cells(sheet: Any) -> Iterator[Sequence[object]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would drop rows.
    rows: Iterator[Sequence[object]] = sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True)
    return (cells if cells.count(None) < len(cells) else () for cells in rows)


def _has_header(sheet: Any, table: Table) -> bool:
    head = islice(_cells(sheet), HEADER_WITHIN)
    return any(table.named_in(cells) == len(table.columns) for cells in head)
