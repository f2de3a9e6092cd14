"""Matches an entry's rows to the key's ids. A file in which all is well is checked as a whole."""

from collections.abc import Callable, Collection
from contextlib import suppress

from kinds.names import Names
from kinds.problems import BadInput, Problems, quoted
from kinds.tables import Row, Table
from kinds.tables.sheets import Columns, WholeTable
from kinds.test_sets import naturally


def with_known_ids(
    found: WholeTable, wanted: list[str], original: Collection[str], attempts: int
) -> Columns:
    """Ids that were dropped may stay in it, so a file that was right stays right."""
    cells, sent = found.cells, found.cells["id"]
    tried = any(cells.get("attempt", ()))
    if not tried and len(sent) == len(wanted) and set(sent).issuperset(wanted):
        return cells
    names, kept = Names({*original, *wanted}), set(wanted)
    answered: dict[tuple[str, int], int | None] = {}
    columns: Columns = {name: [] for name in cells}
    for row in map(found.row, range(len(sent))):
        attempt = row.count("attempt", 1, attempts) if row.cells.get("attempt") else 1
        if (item := names.find(row["id"])) is None:
            unknown = f"This round has no id {quoted(row['id'])}."
            row.refuse("id", unknown if row["id"] else "The row has no id.")
        elif (item, attempt) in answered:
            hint = " Number its tries in a column named attempt." * (attempts > 1 and not tried)
            first = answered[item, attempt]
            row.refuse("id", f"Id {quoted(item)} is already answered in row {first}.{hint}")
        else:
            answered[item, attempt] = row.number
            for name, cell in (row.cells | {"id": item}).items():
                columns[name].append(cell)
    for item in sorted(kept.difference(columns["id"]), key=naturally) if found.table.whole else ():
        found.table.problems.add(
            f"Id {quoted(item)} is missing.", file=found.table.file, field="id"
        )
    return columns


def mend_answers(found: WholeTable, answer_in: Callable[[Row], str]) -> None:
    """Reads each different answer once, unless some are refused: then every row hears why."""
    typed, trial = found.cells["answer"], Table(None, (), Problems())
    with suppress(BadInput):
        read = {one: answer_in(Row(trial, None, {"answer": one})) for one in set(typed)}
        trial.problems.raise_any()
        found.cells["answer"] = list(map(read.__getitem__, typed))
        return
    found.cells["answer"] = [answer_in(found.row(place)) for place in range(len(typed))]
