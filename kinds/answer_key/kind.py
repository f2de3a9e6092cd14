"""The kind `answer-key`."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache
from operator import eq
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kinds.answer_key import key
from kinds.answer_key.entries import mend_answers, with_known_ids
from kinds.answer_key.key import column
from kinds.base import LARGEST_ENTRY, Kind, Parts
from kinds.bundles import BundleFiles
from kinds.intervals import wilson
from kinds.names import Names
from kinds.problems import quoted
from kinds.results import Breakdown, Line, Measure, Result
from kinds.tables import Row
from kinds.tables.sheets import Columns, Sheet
from kinds.test_sets import Part, TestSet, naturally

MAX_FLAG = 1000
_SOLVED, _ACCURACY, _AUC = Measure("Solved"), Measure("Accuracy"), Measure("ROC AUC", style=".4f")


class AnswerKey(Kind):
    name = "answer-key"
    table_order = key.COLUMNS
    noun = ("answer", "answers")
    baseline_name = "A blind guess"
    max_entry_bytes = LARGEST_ENTRY
    starter = {
        "key.csv": "id,split,answer,category\n"
        "1,public,flag{made-up-1},riddles\n2,public,flag{made-up-2},sums\n"
        "3,private,flag{made-up-3},riddles\n4,private,flag{made-up-4},sums\n"
    }

    answers: Literal["flags", "choice", "yes-no"] = Field("flags", title="Answers are")
    metric: Literal["accuracy", "auc"] = "accuracy"
    attempts: int = Field(1, ge=1, le=100, title="Attempts at a flag")
    choices: tuple[Annotated[str, Field(pattern=r"^\w[\w .-]{0,49}$")], ...] = Field(
        (), max_length=100, description="For multiple choice, one on each line."
    )

    @model_validator(mode="after")
    def _fitting_together(self) -> Self:
        if self.metric == "auc" and self.answers != "yes-no":
            raise ValueError('metric = "auc" needs answers = "yes-no"')
        if self.attempts > 1 and self.answers != "flags":
            raise ValueError('Several attempts need answers = "flags"')
        if self.answers != "choice" and self.choices:
            raise ValueError('A list of choices needs answers = "choice"')
        if self.answers == "choice" and len(set(self.choices)) < max(len(self.choices), 2):
            raise ValueError('List two or more different choices, such as choices = ["A", "B"]')
        return self

    def read_test_set(self, bundle: BundleFiles) -> TestSet:
        def answer_in(row: Row) -> str:
            if self.answers == "flags" and not row["answer"]:
                row.refuse("answer", "The flag is empty.")
            return self._class_or_flag(row)

        return key.read_key(bundle, answer_in, classes=self.answers != "flags")

    def check_revision(self, new: TestSet, earlier: Parts) -> None:
        key.check_revision(new, earlier, classes=self.answers != "flags")

    def read_entry(self, sheet: Sheet, parts: Parts, original: Parts) -> Columns:
        found = sheet.whole(("id", "answer"), ("attempt",) if self.attempts > 1 else ())
        if self.metric != "auc":
            mend_answers(found, self._class_or_flag)
        elif not _all_finite(found.cells["answer"]):
            mend_answers(found, lambda row: repr(row.figure("answer", largest=math.inf)))
        return with_known_ids(found, column(parts, "id"), column(original, "id"), self.attempts)

    def sample(self, parts: Parts) -> Columns:
        # In the order of the ids, since the key's own would give away splits or answers.
        ids = sorted(column(parts, "id"), key=naturally)
        yes_no = "0.5" if self.metric == "auc" else "no"
        guess = {"flags": "", "yes-no": yes_no}.get(self.answers, next(iter(self.choices), ""))
        cells = {"attempt": "1", "answer": guess} if self.attempts > 1 else {"answer": guess}
        return {"id": ids} | {name: [cell] * len(ids) for name, cell in cells.items()}

    def columns(self, parts: Parts) -> list[str]:
        return list(self.sample(()))

    def score(self, answers: Columns, parts: Parts) -> Result:
        ids, truth = column(parts, "id"), column(parts, "answer")
        if self.answers == "flags":
            solved = len(self.solved(answers, parts))
            return _SOLVED.counted(solved, len(ids), wilson(solved, len(ids)))
        given = dict(zip(answers["id"], answers["answer"], strict=True))
        if self.metric == "auc":
            from kinds.answer_key.auc import auc  # NumPy is too heavy for every process to import.

            # An id can come back after an entry was made without it.
            return _AUC.counted(*auc(truth, [given.get(item, "-inf") for item in ids]))
        right = sum(map(eq, map(given.get, ids), truth))
        return _ACCURACY.counted(right, len(ids), wilson(right, len(ids)))

    def baseline(self, parts: Parts) -> Result:
        """The best that one answer to everything does."""
        truth = column(parts, "answer")
        if self.metric == "auc":
            pairs = truth.count("yes") * truth.count("no")
            return _AUC.counted(pairs, 2 * pairs)
        if self.answers == "flags":
            return _SOLVED.counted(0, len(truth))
        return _ACCURACY.counted(max(Counter(truth).values()), len(truth))

    def tasks(self, parts: Parts) -> Collection[str]:
        return column(parts, "id") if self.answers == "flags" else ()

    def solved(self, answers: Columns, parts: Parts) -> Collection[str]:
        if self.answers != "flags":
            return ()
        flags = zip(column(parts, "id"), column(parts, "answer"), strict=True)
        tried = set(zip(answers["id"], answers["answer"], strict=True))
        return {item for item, flag in flags if (item, flag) in tried}

    def breakdown(self, answers: Columns, parts: Parts) -> list[Breakdown]:
        owner = {item: part.name for part in parts for item in part.truth["id"]}
        of_part: dict[str | None, Columns] = defaultdict(lambda: {"id": [], "answer": []})
        for item, answer in zip(answers["id"], answers["answer"], strict=True):
            own = of_part[owner.get(item)]
            own["id"].append(item)
            own["answer"].append(answer)
        return [Breakdown("By category", [self._line(of_part[one.name], one) for one in parts])]

    def _line(self, answers: Columns, part: Part) -> Line:
        category = part.truth["category"][0]
        cells = {"Category": category or "No category", "Items": f"{part.size:,}"}
        figures = {"category": category, "items": part.size, "value": None, "interval": None}
        if self.metric == "auc" and len(set(part.truth["answer"])) < 2:
            return Line(cells | {_AUC.name: "One class only", "95% interval": ""}, figures)
        result = self.score(answers, [part])
        cells |= {result.measure: result.text, "95% interval": result.detail["interval_text"] or ""}
        return Line(cells, figures | {"value": result.value, "interval": result.detail["interval"]})

    def explained(self) -> str:
        if self.answers == "flags":
            how = "Give each flag exactly, with its letter case, or leave it empty. "
            if self.attempts > 1:
                how += f"You may give up to {self.attempts} rows for an id, numbered in `attempt`. "
            how += "Your score is the share of ids with a right flag."
        elif self.metric == "auc":
            how = (
                "Give any number, higher for a likelier yes. Your score is the area under the ROC "
                "curve: how often a yes outscores a no, with a tie counting half."
            )
        else:
            listed = ", ".join(f"`{one}`" for one in self.choices or ("yes", "no"))
            how = f"Each answer is one of: {listed}. Your score is the share that are right."
        return f"Send an `answer` for every `id` in the sample file. {how}"

    def _class_or_flag(self, row: Row) -> str:
        typed = row["answer"]
        if self.answers == "yes-no":
            return "yes" if row.flag("answer") else "no"
        if self.answers == "flags" and len(typed) > MAX_FLAG:
            row.refuse("answer", f"A flag has {MAX_FLAG:,} characters at most.")
        elif self.answers == "choice" and not (typed := _named(self.choices).find(typed) or ""):
            listed = ", ".join(self.choices)
            row.refuse("answer", f"{quoted(row['answer'])} is not one of: {listed}.")
        return typed


@lru_cache(64)
def _named(choices: tuple[str, ...]) -> Names:
    return Names(choices)


def _all_finite(texts: list[str]) -> bool:
    try:
        return math.isfinite(sum(map(float, texts)))
    except ValueError:
        return False
