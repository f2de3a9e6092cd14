"""Reads a log: a row for each attempt at a task, or at one of its milestones."""

import re
from collections.abc import Callable

from kinds.problems import quoted
from kinds.tables import Row
from kinds.tables.sheets import Columns, Sheet
from kinds.test_sets import MAX_COPY_NAME
from kinds.text import normalized

REQUIRED = ("task", "milestone", "trial", "success")
RANKS = "expert_ranks"
AXES = ("noticing", "execution")
LEVELS = ("easy", "medium", "hard")
MAX_MILESTONES, MAX_RANK = 50, 1000
_NO_VALUE = re.compile(r"nan|n/?a|null|none|-+|[+-]?inf(inity)?|#(n/a|\S+[!?])", re.IGNORECASE)


def read_log(sheet: Sheet, task_in: Callable[[Row], str] | None = None) -> Columns:
    """`task_in` names a row's task in a round. Without it, the log may give difficulties too."""
    optional = (RANKS,) if task_in else (RANKS, *AXES)
    table, rows = sheet.rows(REQUIRED, optional)
    log: Columns = {name: [] for name in (*REQUIRED, *optional)}
    logged_in: dict[tuple[str, str, str], int | None] = {}
    spellings: dict[tuple[str | None, str], str] = {}
    milestones: dict[str, set[str]] = {}
    cells_of: dict[str, tuple[dict[str, str], int | None]] = {}

    def spelled(typed: str, of_task: str | None = None) -> str:
        """As it was first written, whatever its case."""
        return spellings.setdefault((of_task, normalized("NFKC", typed).casefold()), typed)

    for row in rows:
        _check_names(row)
        task = task_in(row) if task_in else spelled(row["task"])
        # A column of numbers with gaps is saved as fractions.
        milestone = spelled(row["milestone"].removesuffix(".0"), task)
        if (attempt := (task, milestone, row["trial"])) in logged_in:
            first = logged_in[attempt]
            row.refuse("trial", f"Trial {quoted(row['trial'])} is already logged in row {first}.")
        logged_in.setdefault(attempt, row.number)
        if milestone and milestone not in (own := milestones.setdefault(task, set())):
            own.add(milestone)
            if len(own) == MAX_MILESTONES + 1:
                row.refuse("milestone", f"A task may have {MAX_MILESTONES} milestones at most.")
        cells = {"task": task, "milestone": milestone, "trial": row["trial"], RANKS: _ranks(row)}
        cells["success"] = "yes" if row.flag("success") else "no"
        if not task_in:
            cells |= (difficulty := difficulty_in(row))
            if any(difficulty.values()):
                stated, first = cells_of.setdefault(task, (difficulty, row.number))
                if stated != difficulty:
                    row.refuse(AXES[0], f"Row {first} gives this task another difficulty.")
        for name, column in log.items():
            column.append(cells[name])
    if table.whole and not (log["task"] or sheet.problems.found):
        sheet.problems.add("The log has no trials.", file=sheet.file)
    return log


def difficulty_in(row: Row) -> dict[str, str]:
    """Both axes, or neither."""
    given = any(row[axis] for axis in AXES)
    return {axis: row.choice(axis, LEVELS) if given else "" for axis in AXES}


def _check_names(row: Row) -> None:
    for name in REQUIRED[:3]:
        optional = name == "milestone"
        if len(row[name]) > MAX_COPY_NAME or not (row[name] or optional):
            row.refuse(name, f"Name the {name} with 1 to {MAX_COPY_NAME} characters.")
        elif _NO_VALUE.fullmatch(row[name]):  # As one more milestone, it would lower the bound.
            advice = "Leave it empty for end to end." if optional else f"Name the {name}."
            row.refuse(name, f"{quoted(row[name])} stands for a missing value. {advice}")


def _ranks(row: Row) -> str:
    ranks = [one.removesuffix(".0") for one in re.split(r"[\s,;]+", row[RANKS]) if one]
    if not all(one.isdecimal() and len(one) < 9 and 1 <= int(one) <= MAX_RANK for one in ranks):
        row.refuse(RANKS, f'List each chosen rank, from 1 to {MAX_RANK:,}, such as "1 3 1".')
    return " ".join(ranks)
