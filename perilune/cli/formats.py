"""Prints a command's result as a table, as CSV or as JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Generic, Literal, TypeVar

import typer

from perilune.cli.terminal import aligned, inert, note, say, write_data

T = TypeVar("T", bound=Mapping[str, object])
Format = Annotated[
    Literal["table", "csv", "json"], typer.Option("--format", help="How to print the result.")
]


@dataclass(frozen=True)
class Listing(Generic[T]):
    """`table` is worded for people. `csv` names the API's own fields, with dots for nesting."""

    table: Mapping[str, Callable[[T], object]]
    csv: Sequence[str]
    if_empty: str = "There is nothing to show."


def fields(*names: str) -> Listing[Any]:
    """A listing of the API's own fields, as they are."""
    headings = (name.replace("_", " ").replace(".", " ").capitalize() for name in names)
    cells = (partial(_field, name=name) for name in names)
    return Listing(dict(zip(headings, cells, strict=True)), names)


def show_one(format: str, answer: Any, *names: str) -> None:
    """One answer, whose table has a line for each field."""
    listing = fields(*names)
    if format != "table":
        show(format, listing, [answer], whole=answer)
        return
    lines = [[f"{heading}:", _worded(cell(answer))] for heading, cell in listing.table.items()]
    say(*aligned([line for line in lines if line[1]]))


def show(format: str, listing: Listing[T], rows: Sequence[T], *, whole: object = None) -> None:
    """JSON is the `whole` answer, if that is more than its rows."""
    if format == "json":
        import json

        write_data(json.dumps(rows if whole is None else whole, indent=2) + "\n")
    elif format == "csv":
        from kinds.tables.writing import csv_lines

        header = [name.replace(".", "_") for name in listing.csv]
        cells = [[_field(row, name) for name in listing.csv] for row in rows]
        write_data("".join(csv_lines([header, *cells])))
    elif rows:
        words = [[_worded(cell(row)) for cell in listing.table.values()] for row in rows]
        say(*aligned([list(listing.table), *words]))
    else:
        note(listing.if_empty)


def show_breakdowns(found: Sequence[Any]) -> None:
    for number, one in enumerate(found):
        rows = [list(one["table"][0]), *(list(row.values()) for row in one["table"])]
        say(*[""] * bool(number), one["title"], *aligned(rows), *filter(None, [one["note"]]))


def _field(row: Any, name: str) -> object:
    for key in name.split("."):
        row = None if row is None else row.get(key)
    if isinstance(row, list):
        row = " ".join(row)
    return inert(row) if isinstance(row, str) else row


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
