"""Reads xlsx a row at a time, so that a sheet with one far-off cell costs no memory."""

import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from kinds.archives import MB, open_zip
from kinds.problems import BadInput
from kinds.tables.rows import HEADER_WITHIN, BrokenFormula, Table, Unreadable
from kinds.tables.workbook_parts import MeteredParts

# A workbook's texts are all held in memory while it is read.
MAX_UNPACKED_BYTES = 100 * MB
MAX_COLUMNS = 64

# These are about styles and extensions, which do not matter here.
warnings.filterwarnings("ignore", module="openpyxl")

Cells = Sequence[Any]


def sheet_rows(stream: IO[bytes], table: Table, max_unpacked: int) -> Iterator[Sequence[object]]:
    """The rows of the one sheet that has the table's columns."""
    # Inside a bundle's zip, each step back in the stream would inflate it again from its start.
    with SpooledTemporaryFile(2 * MB) as copy:
        shutil.copyfileobj(stream, copy)
        limit = min(max_unpacked, MAX_UNPACKED_BYTES)
        yield from _sheet_rows(partial(_sheets, copy, table.file, limit), table)


def _sheet_rows(load: Callable[..., list[Any]], table: Table) -> Iterator[Sequence[object]]:
    try:
        sheets = load(results=False)
        fitting = [at for at, sheet in enumerate(sheets) if _has_header(sheet, table)] or [0]
        if len(fitting) > 1:
            raise Unreadable("Several sheets have the columns. Keep only the one that you mean.")
        results = _result_rows(load, fitting[0])
        previous = None
        for number, cells in enumerate(_rows(sheets[fitting[0]]), start=1):
            if cells is previous:  # Every row that the file skips comes as the same blank one.
                yield ()
            elif any(cell.data_type in ("f", "e") for cell in cells):
                shown = next(row for at, row in results if at == number)
                yield [_result(*pair) for pair in zip(cells, shown, strict=True)]
            else:
                yield [cell.value for cell in cells]
            previous = cells
    except (BadInput, Unreadable):
        raise
    except Exception:  # A damaged workbook fails in the zip, the XML or the reader, in any way.
        raise Unreadable("This is not a readable xlsx file. Save it again, or as CSV.") from None


def _sheets(stream: IO[bytes], name: str | None, max_unpacked: int, *, results: bool) -> list[Any]:
    from openpyxl.reader.excel import ExcelReader  # Slow to import, and rarely needed.

    parts = MeteredParts(open_zip(stream, name, max_unpacked), name, max_unpacked)
    reader: Any = ExcelReader(stream, read_only=True, data_only=results, keep_links=False)
    reader.archive = parts
    reader.read()
    return list(reader.wb.worksheets)


def _rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would drop rows.
    yield from sheet.iter_rows(max_col=MAX_COLUMNS)


def _result_rows(load: Callable[..., list[Any]], sheet: int) -> Iterator[tuple[int, Cells]]:
    """The sheet again, with results in place of formulas. Only read if it has any."""
    yield from enumerate(_rows(load(results=True)[sheet]), start=1)


def _result(typed: Any, shown: Any) -> object:
    never_calculated = typed.data_type == "f" and shown.value is None and shown.data_type != "str"
    return BrokenFormula() if never_calculated or shown.data_type == "e" else shown.value


def _has_header(sheet: Any, table: Table) -> bool:
    head = islice(_rows(sheet), HEADER_WITHIN)
    return any(table.named_in(cell.value for cell in cells) == len(table.columns) for cells in head)
