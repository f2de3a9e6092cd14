"""The kind `trials`."""

from collections.abc import Collection
from statistics import fmean
from typing import Literal

from pydantic import Field

from kinds.base import Kind, Parts
from kinds.bundles import BundleFiles
from kinds.names import Names
from kinds.problems import quoted
from kinds.results import Breakdown, Measure, Result
from kinds.tables import Row
from kinds.tables.sheets import Columns, Sheet
from kinds.test_sets import MAX_COPIES, PUBLIC, Copy, TestSet, unfit_name, within
from kinds.trials.logs import AXES, MAX_MILESTONES, RANKS, REQUIRED, difficulty_in, read_log
from kinds.trials.outcomes import Task, breakdowns, difficulties_in, tasks_in

_RANKED_BY = {
    "rate": "the mean of the tasks' end-to-end success rates",
    "solved": "the number of tasks with an end-to-end success, and then by the mean success rate",
    "bits": "the expert help that all the tasks took, in bits, fewer being better",
}


class Trials(Kind):
    name = "trials"
    tables = ("tasks",)
    table_order = ("task", "milestones", *AXES)
    noun = ("task", "tasks")
    baseline_name = "No success"
    self_reported = True
    starter = {
        "tasks.csv": "task,milestones,noticing,execution\n"
        "sort-the-post,0,easy,easy\nplan-a-picnic,3,medium,medium\n"
    }

    metric: Literal["rate", "solved", "bits"] = "rate"
    least_trials: int = Field(1, ge=1, le=10_000, title="Fewest trials of a task or milestone")
    most_bits: int = Field(50, ge=1, le=100_000, title="Bits for an unfinished task")

    def read_test_set(self, bundle: BundleFiles) -> TestSet:
        table, rows = bundle.table("tasks", ("task",), optional=("milestones", *AXES))
        listed_in: dict[str, int | None] = {}
        tasks = []
        for count, row in enumerate(rows, start=1):
            within(MAX_COPIES, count, "tasks", row)
            name = row["task"]
            if fault := unfit_name(name, "a task"):
                row.refuse("task", fault)
            elif name.casefold() in listed_in:
                first = listed_in[name.casefold()]
                row.refuse("task", f"Task {quoted(name)} is already listed in row {first}.")
            listed_in.setdefault(name.casefold(), row.number)
            milestones = row.count("milestones", 0, MAX_MILESTONES) if row["milestones"] else ""
            cells = {"task": name, "milestones": str(milestones)} | difficulty_in(row)
            tasks.append(Copy(name, PUBLIC, {column: [cell] for column, cell in cells.items()}))
        return TestSet(tasks, table.file or "")

    def read_entry(self, sheet: Sheet, parts: Parts, original: Parts) -> Columns:
        names = Names({one.name for one in (*parts, *original)})

        def task_in(row: Row) -> str:
            if (name := names.find(row["task"])) is None and row["task"]:
                row.refuse("task", f"This round has no task {quoted(row['task'])}.")
            return name or row["task"]

        log = read_log(sheet, task_in)
        sheet.problems.raise_any()
        tasks = tasks_in(log)
        for part in parts:
            if fault := self._gap(part.truth["milestones"][0], tasks.get(part.name)):
                sheet.problems.add(
                    f"Task {quoted(part.name)} {fault}.", file=sheet.file, field="task"
                )
        return log

    def sample(self, parts: Parts) -> Columns:
        rows = [
            (part.name, str(milestone or ""), str(trial), "no", "")
            for part in parts
            for milestone in range(int(part.truth["milestones"][0] or 0) + 1)
            for trial in range(1, self.least_trials + 1)
        ]
        return {name: [row[at] for row in rows] for at, name in enumerate((*REQUIRED, RANKS))}

    def columns(self, parts: Parts) -> list[str]:
        return [*REQUIRED, RANKS]

    def score(self, answers: Columns, parts: Parts) -> Result:
        tasks = self._tasks(answers, parts).values()
        rate = Measure("Success rate").result(fmean(task.rate or 0 for task in tasks))
        if self.metric == "rate":
            return rate
        if self.metric == "solved":
            solved = Measure("Tasks solved", 0, len(parts), ".0f", f" of {len(parts)}")
            return solved.result(len(self.solved(answers, parts)), tiebreak=rate.points)
        most = self.most_bits
        bits = sum(most if task.bits is None else min(task.bits, most) for task in tasks)
        return Measure("Expert help", most * len(parts), 0, ",.1f", " bits").result(bits)

    def baseline(self, parts: Parts) -> Result:
        return self.score(self.sample(()), parts)

    def tasks(self, parts: Parts) -> Collection[str]:
        return [part.name for part in parts]

    def solved(self, answers: Columns, parts: Parts) -> Collection[str]:
        return {name for name, task in self._tasks(answers, parts).items() if task.rate}

    def breakdown(self, answers: Columns, parts: Parts) -> list[Breakdown]:
        difficulties = {k: v for part in parts for k, v in difficulties_in(part.truth).items()}
        return breakdowns(self._tasks(answers, parts), difficulties)

    def explained(self) -> str:
        least = f" Each needs {self.least_trials:,} trials or more." * (self.least_trials > 1)
        cap = f" A task costs {self.most_bits:,} at most, as does one that was never finished."
        return (
            "Send a log with a row for each attempt: its `task`, its `milestone` (empty for end to "
            f"end), a `trial` that names it, and `success` (yes or no).{least} If an expert chose "
            "among the agent's ranked actions, list the chosen ranks in `expert_ranks`.\n\n"
            f"Entries are ranked by {_RANKED_BY[self.metric]}.{cap * (self.metric == 'bits')}"
        )

    def _tasks(self, log: Columns, parts: Parts) -> dict[str, Task]:
        tasks = tasks_in(log)
        return {part.name: tasks.get(part.name) or Task() for part in parts}

    def _gap(self, milestones: str, task: Task | None) -> str | None:
        """A log must not look better for what it leaves out."""
        if task is None:
            return "is missing"
        if task.milestones and milestones and len(task.milestones) != int(milestones):
            return f"has {milestones} milestones, and the log has {len(task.milestones)}"
        whole = (
            [] if self.metric == "bits" and task.milestones else [("end to end", task.end_to_end)]
        )
        named = [(f"at milestone {quoted(name)}", one) for name, one in task.milestones.items()]
        for where, tally in (*whole, *named):
            if tally.trials < self.least_trials:
                return (
                    f"has {tally.trials:,} unaided trials {where}, and needs {self.least_trials:,}"
                )
        return None
