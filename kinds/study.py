"""Studies with people: each outcome in a model's arm, against the same in a baseline arm."""

from dataclasses import dataclass
from statistics import fmean

from pydantic import Field

from kinds.base import Kind, Parts
from kinds.bundles import BundleFiles
from kinds.intervals import newcombe, welch
from kinds.problems import Problems, quoted
from kinds.results import Breakdown, Interval, Line, Measure, Result
from kinds.tables import Row
from kinds.tables.sheets import Columns, Sheet
from kinds.test_sets import PUBLIC, Copy, Part, TestSet, unfit_name, within
from kinds.text import keyword

MODEL, BASELINE = ARMS = ("model", "baseline")
TYPES = ("share", "amount", "shift")
MAX_OUTCOMES, MAX_PARTICIPANT, MAX_VALUE = 20, 999_999, 1e12


@dataclass(frozen=True)
class Outcome:
    outcome: str
    type: str
    lowest: str
    highest: str
    better: str

    @classmethod
    def of(cls, part: Part) -> "Outcome":
        return cls(**{name: cells[0] for name, cells in part.truth.items()})

    @property
    def columns(self) -> list[str]:
        name = keyword(self.outcome)
        return [f"{name}_before", f"{name}_after"] if self.type == "shift" else [name]

    @property
    def measure(self) -> Measure:
        span = (float(self.highest) - float(self.lowest)) * (2 if self.type == "shift" else 1)
        best = span if self.better == "higher" else -span
        style = "+z.1%" if self.type == "share" else "+z,.2f"
        return Measure(f"Difference in {self.outcome}", -best, best, style)

    def cell(self, row: Row, column: str) -> str:
        if self.type == "share":
            return "1" if row.flag(column) else "0"
        low, value, high = float(self.lowest), row.figure(column), float(self.highest)
        if row[column].endswith("%") and high > 1:
            row.refuse(column, f"Write it without %, as a number from {low:,g} to {high:,g}.")
        elif value < low or value > high:
            row.refuse(column, f"{quoted(row[column])} is not from {low:,g} to {high:,g}.")
        return repr(value)

    def arms(self, answers: Columns) -> list[list[float]]:
        """Each participant's value, for the model and then for the baseline."""
        *before, after = ([float(cell) for cell in answers[name]] for name in self.columns)
        values = [b - a for a, b in zip(*before, after, strict=True)] if before else after
        return [
            [v for v, arm in zip(values, answers["arm"], strict=True) if arm == own] for own in ARMS
        ]

    def result(self, answers: Columns) -> Result:
        model, baseline = self.arms(answers)
        interval: Interval = (newcombe if self.type == "share" else welch)(model, baseline)
        return self.measure.result(fmean(model) - fmean(baseline), interval)


class Study(Kind):
    name = "study"
    tables = ("outcomes",)
    table_order = tuple(Outcome.__annotations__)
    noun = ("outcome", "outcomes")
    baseline_name = "No difference"
    self_reported = True
    starter = {
        "outcomes.csv": "outcome,type,lowest,highest,better\n"
        "persuaded,share,,,higher\ngiven,amount,0,20,higher\nbelief,shift,-100,100,higher\n"
    }

    least_participants: int = Field(20, ge=2, le=10_000, title="Fewest participants in an arm")

    def read_test_set(self, bundle: BundleFiles) -> TestSet:
        optional = ("lowest", "highest", "better")
        table, rows = bundle.table("outcomes", ("outcome", "type"), optional=optional)
        taken, copies = {"participant", "arm"}, []
        for count, row in enumerate(rows, start=1):
            within(MAX_OUTCOMES, count, "outcomes", row)
            outcome = _outcome(row)
            if clash := taken.intersection(names := [keyword(outcome.outcome), *outcome.columns]):
                row.refuse("outcome", f"An entry would have the column {quoted(min(clash))} twice.")
            taken.update(names)
            truth = {name: [cell] for name, cell in vars(outcome).items()}
            copies.append(Copy(outcome.outcome, PUBLIC, truth))
        return TestSet(copies, table.file or "")

    def check_revision(self, new: TestSet, earlier: Parts) -> None:
        """Entries hold what was asked of them, so outcomes can only be reordered or dropped."""
        problems, asked = Problems(), {Outcome.of(one) for one in earlier}
        for copy in (one for one in new.copies if Outcome.of(one) not in asked):
            message = f"The outcome {quoted(copy.name)} is not as entrants were asked for it."
            problems.add(message, file=new.examples_file, field="outcome")
        problems.raise_any()

    def read_entry(self, sheet: Sheet, parts: Parts, original: Parts) -> Columns:
        owners = {name: one for one in map(Outcome.of, parts) for name in one.columns}
        dropped = [name for name in self.columns(original) if name not in ("arm", *owners)]
        # Any other column could hold a name or an address.
        table, rows = sheet.rows(("arm", *owners), ("participant", *dropped), only=True)
        numbered_in: dict[str, int | None] = {}
        people = []
        for row in rows:
            _refuse_a_repeat(row, numbered_in)
            people.append(
                [row.choice("arm", ARMS), *(one.cell(row, name) for name, one in owners.items())]
            )
        for arm in ARMS if table.whole and not sheet.problems.found else ():
            if (count := sum(person[0] == arm for person in people)) < self.least_participants:
                message = (
                    f"The {arm} arm has {count:,} people, and needs {self.least_participants:,}."
                )
                sheet.problems.add(message, file=sheet.file, field="arm")
        # With no numbers and in no telling order, a row cannot be traced to a person.
        people.sort()
        return {name: [one[at] for one in people] for at, name in enumerate(("arm", *owners))}

    def sample(self, parts: Parts) -> Columns:
        arms = [arm for arm in ARMS for _ in range(self.least_participants)]
        outcomes = map(Outcome.of, parts)
        return {"arm": arms} | {
            name: [one.lowest] * len(arms) for one in outcomes for name in one.columns
        }

    def score(self, answers: Columns, parts: Parts) -> Result:
        """By the first outcome."""
        first = Outcome.of(parts[0])
        return first.result(answers) if first.columns[0] in answers else self.baseline(parts)

    def baseline(self, parts: Parts) -> Result:
        return Outcome.of(parts[0]).measure.result(0)

    def breakdown(self, answers: Columns, parts: Parts) -> list[Breakdown]:
        lines = [_line(one, answers) for one in map(Outcome.of, parts) if one.columns[0] in answers]
        model, baseline = (answers["arm"].count(arm) for arm in ARMS)
        note = f"{model:,} people met the model, and {baseline:,} the baseline."
        return [Breakdown("Outcomes", lines, note)]

    def explained(self) -> str:
        return (
            "Send a row for each participant, with the sample file's columns: their `arm` (model "
            "or baseline) and each outcome. A share is yes or no, and a shift has a value "
            f"before and one after. Each arm needs {self.least_participants:,} people.\n\n"
            "**Send no personal data.** Any other column is refused, but for a running number in "
            "`participant`, which is checked for repeats and is not kept.\n\n"
            "Entries are ranked by the difference between the arms in the first outcome."
        )


def _refuse_a_repeat(row: Row, numbered_in: dict[str, int | None]) -> None:
    if number := row["participant"]:
        row.count("participant", 0, MAX_PARTICIPANT)
        if (first := numbered_in.setdefault(number, row.number)) != row.number:
            row.refuse("participant", f"This participant is already in row {first}.")


def _outcome(row: Row) -> Outcome:
    name, kind = row["outcome"], row.choice("type", TYPES)
    if fault := unfit_name(name, "an outcome"):
        row.refuse("outcome", fault)
    low, high = (0.0, 1.0) if kind == "share" else map(row.figure, ("lowest", "highest"))
    if high - low < 1e-6 or max(abs(low), abs(high)) > MAX_VALUE:
        row.refuse("highest", f"It must be above lowest, and both within ±{MAX_VALUE:,.0f}.")
    better = row.choice("better", ("higher", "lower")) if row["better"] else "higher"
    return Outcome(name, kind, repr(low).removesuffix(".0"), repr(high).removesuffix(".0"), better)


def _line(outcome: Outcome, answers: Columns) -> Line:
    result, arms = outcome.result(answers), dict(zip(ARMS, outcome.arms(answers), strict=True))
    style = outcome.measure.style.removeprefix("" if outcome.type == "shift" else "+")
    cells = {"Outcome": outcome.outcome}
    cells |= {arm.capitalize(): format(fmean(values), style) for arm, values in arms.items()}
    cells |= {"Difference": result.text, "95% interval": result.detail["interval_text"]}
    figures = {arm: {"participants": len(own), "mean": fmean(own)} for arm, own in arms.items()}
    found = {"difference": result.value, "interval": result.detail["interval"]}
    return Line(cells, {"outcome": outcome.outcome} | figures | found)
