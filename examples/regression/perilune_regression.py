from statistics import fmean

from pydantic import Field

from kinds.base import Kind, Parts
from kinds.bundles import BundleFiles
from kinds.results import Measure, Result
from kinds.tables.sheets import Columns, Sheet
from kinds.test_sets import SPLITS, Copy, TestSet


class Regression(Kind):
    name = "regression"
    worst_error: int = Field(100, gt=0)  # A setting of round.toml.

    def read_test_set(self, bundle: BundleFiles) -> TestSet:
        parts: dict[str, Copy] = {}
        for row in bundle.table("key", ("id", "split", "value"))[1]:
            split = row.choice("split", SPLITS)
            part = parts.setdefault(split, Copy(split, split, {"id": [], "value": []}))
            part.truth["id"].append(row["id"])
            part.truth["value"].append(str(row.figure("value")))
        return TestSet(list(parts.values()))

    def read_entry(self, sheet: Sheet, parts: Parts, original: Parts) -> Columns:
        given: dict[str, str] = {}
        for row in sheet.rows(("id", "value"))[1]:
            if row["id"] in given:
                row.refuse("id", "This id is already answered.")
            given[row["id"]] = str(row.figure("value"))
        ids = self.sample(parts)["id"]
        for missing in (one for one in ids if one not in given):
            sheet.problems.add(f"Id {missing} is missing.", file=sheet.file, field="id")
        return {"id": ids, "value": [given.get(one, "") for one in ids]}

    def sample(self, parts: Parts) -> Columns:
        ids = sorted(one for part in parts for one in part.truth["id"])
        return {"id": ids, "value": ["0"] * len(ids)}

    def score(self, answers: Columns, parts: Parts) -> Result:
        given = dict(zip(answers["id"], answers["value"], strict=True))
        errors = [
            abs(float(given.get(one, 0)) - float(value))
            for part in parts
            for one, value in zip(part.truth["id"], part.truth["value"], strict=True)
        ]
        error = Measure("Mean error", worst=self.worst_error, best=0, style=".2f")
        return error.result(fmean(errors))

    def explained(self) -> str:
        return "Send a `value` for each `id`. The lowest mean absolute error wins."
