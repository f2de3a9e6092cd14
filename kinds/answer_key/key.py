"""Reads key.csv, and says whether a revised one can take its place."""

from collections.abc import Callable, Sequence

from kinds.base import Parts
from kinds.bundles import BundleFiles
from kinds.problems import Problems, quoted
from kinds.tables import Row
from kinds.test_sets import (
    MAX_COPIES,
    MAX_EXAMPLES,
    PUBLIC,
    SPLITS,
    Copy,
    TestSet,
    naturally,
    unfit_name,
    within,
)

MAX_ID, MAX_CATEGORY = 100, 40
COLUMNS = ("id", "answer", "category")


def read_key(bundle: BundleFiles, answer_in: Callable[[Row], str], *, classes: bool) -> TestSet:
    """Each category has a part for each split, so that one which leaks can be dropped."""
    table, rows = bundle.table("key", ("id", "split", "answer"), optional=("category",))
    parts: dict[tuple[str, str], Copy] = {}
    first_rows: dict[str, int | None] = {}
    listed_in: dict[str, int | None] = {}
    spellings: dict[str, str] = {}
    for count, row in enumerate(rows, start=1):
        within(MAX_EXAMPLES, count, "answers", row)
        item, split = row["id"], row.choice("split", SPLITS)
        # It goes into the sample file, which must come back unchanged from a spreadsheet.
        if not item[:1].isalnum() or len(item) > MAX_ID or not item.isprintable():
            row.refuse("id", f"An id has 1 to {MAX_ID} characters, from a letter or digit on.")
        elif item in listed_in:
            row.refuse("id", f"Id {quoted(item)} is already listed in row {listed_in[item]}.")
        listed_in.setdefault(item, row.number)
        first_rows.setdefault(split, row.number)
        category = spellings.setdefault(row["category"].casefold(), row["category"])
        if (category, split) not in parts:
            within(MAX_COPIES, len(parts) + 1, "pairs of a category and a split", row)
            if fault := category and unfit_name(category, "a category", MAX_CATEGORY):
                row.refuse("category", fault)
            name = f"{category}/{split}" if category else split
            parts[category, split] = Copy(name, split, {column: [] for column in COLUMNS})
        for column, cell in zip(COLUMNS, (item, answer_in(row), category), strict=True):
            parts[category, split].truth[column].append(cell)
    copies = sorted(parts.values(), key=lambda one: naturally(one.name))
    if classes and not bundle.problems.found:
        for split, message in _one_class_only(copies):
            bundle.problems.add(message, file=table.file, row=first_rows[split], field="answer")
    return TestSet(copies, table.file or "")


def check_revision(new: TestSet, earlier: Parts, *, classes: bool) -> None:
    problems, file = Problems(), new.examples_file
    known = set(column(earlier, "id"))
    was_public = set(column([one for one in earlier if one.split == PUBLIC], "id"))
    for copy in new.copies:
        for item in copy.truth["id"]:
            if item not in known:
                message = f"No entry has answered id {quoted(item)}. New ids need a new round."
                problems.add(message, file=file, field="id")
            elif copy.split != PUBLIC and item in was_public:
                message = f"Id {quoted(item)} has been public, so it can never be private again."
                problems.add(message, file=file, field="split")
    for _, message in _one_class_only(new.copies) if classes else ():
        problems.add(message, file=file, field="answer")
    problems.raise_any()


def column(parts: Parts, name: str) -> list[str]:
    cells: list[str] = []
    for part in parts:
        cells += part.truth[name]
    return cells


def _one_class_only(copies: Sequence[Copy]) -> list[tuple[str, str]]:
    answers = {
        split: set(column([one for one in copies if one.split == split], "answer"))
        for split in SPLITS
    }
    return [
        (
            split,
            f"Every {split} answer is {quoted(min(given))}. A key needs two classes in a split.",
        )
        for split, given in answers.items()
        if len(given) == 1
    ]
