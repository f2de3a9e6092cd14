"""One reader for every table that users send, and one writer for those that they download."""

from kinds.tables.reading import read_table
from kinds.tables.rows import Row, Table
from kinds.tables.writing import csv_lines, with_canary

__all__ = ["Row", "Table", "csv_lines", "read_table", "with_canary"]
