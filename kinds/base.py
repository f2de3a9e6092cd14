"""What a kind of benchmark must say. Everything else in a competition is the same for all."""

import heapq
import zlib
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from kinds.archives import MB
from kinds.bundles import BundleFiles
from kinds.results import Breakdown, Result
from kinds.tables.sheets import Sheet
from kinds.test_sets import PUBLIC, Copy, Part, TestSet

Answers = Any  # What JSON can hold. The methods that a kind need not write expect `Columns`.
Parts = Sequence[Part]
Rows = Iterable[Sequence[object]]

LARGEST_ENTRY = 10 * MB
TELLING_ROWS = 8


class Kind(BaseModel):
    """An instance is one round's way of scoring. Its fields are that round's own settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: ClassVar[str]
    tables: ClassVar[tuple[str, ...]] = ("key",)  # Of its bundle, with no extension.
    table_order: ClassVar[tuple[str, ...]] = ()  # Of its truth's columns, if not by name.
    noun: ClassVar[tuple[str, str]] = ("part", "parts")
    baseline_name: ClassVar[str] = "The sample file"
    # Nothing is hidden, so both boards score every part, and only verified entries can win.
    self_reported: ClassVar[bool] = False
    # Of a result's detail, what files of scores hold beside its points.
    figures: ClassVar[tuple[str, ...]] = ("value", "interval_low", "interval_high")
    max_entry_bytes: ClassVar[int] = MB  # Up to LARGEST_ENTRY.
    benchmark_title: ClassVar[str] = "My benchmark"
    starter: ClassVar[Mapping[str, str]] = {}  # The tables that `perilune init` writes.

    @abstractmethod
    def read_test_set(self, bundle: BundleFiles) -> TestSet:
        """What is wrong with it goes to `bundle.problems`."""

    @abstractmethod
    def read_entry(self, sheet: Sheet, parts: Parts, original: Parts) -> Answers:
        """What is wrong with it goes to `sheet.problems`. `original` has what was since dropped."""

    @abstractmethod
    def sample(self, parts: Parts) -> Answers:
        """An entry that knows nothing. Anyone may download it."""

    @abstractmethod
    def score(self, answers: Answers, parts: Parts) -> Result:
        """On one board's parts. The same answers must always get the same result."""

    @abstractmethod
    def explained(self) -> str:
        """What to send and how it is scored, in Markdown."""

    def baseline(self, parts: Parts) -> Result:
        """What a prize's margin is measured from."""
        return self.score(self.sample(parts), parts)

    def breakdown(self, answers: Answers, parts: Parts) -> list[Breakdown]:
        """Tables of an entry's result on one board, for its team and the organizers."""
        return []

    def tasks(self, parts: Parts) -> Collection[str]:
        """Those that a threshold such as "5 of these 11" can name."""
        return ()

    def solved(self, answers: Answers, parts: Parts) -> Collection[str]:
        """Which of its tasks an entry has done."""
        return ()

    def columns(self, parts: Parts) -> Sequence[str]:
        """Of an entry, in the order in which they are shown."""
        return list(self.sample(parts))

    def records(self, answers: Answers) -> list[dict[str, str]]:
        return [dict(zip(answers, row, strict=True)) for row in zip(*answers.values(), strict=True)]

    def table(self, answers: Answers, parts: Parts) -> Rows:
        """An entry's rows, with the header first."""
        columns = self.columns(parts)
        return [
            columns,
            *([row.get(name, "") for name in columns] for row in self.records(answers)),
        ]

    def summary(self, answers: Answers) -> dict[str, int]:
        """For an entry that was only validated."""
        return {"rows": len(next(iter(answers.values())))}

    def written_tables(self, test_set: TestSet) -> dict[str, Rows]:
        """The rows of each file, header first, that `read_test_set` reads back as the same."""
        columns = self.table_order or sorted(test_set.copies[0].truth)
        split = () if self.self_reported else ("split",)
        rows = (
            (*row, *(copy.split for _ in split))
            for copy in test_set.copies
            for row in zip(*map(copy.truth.get, columns), strict=True)
        )
        return {f"{self.tables[0]}.csv": [(*columns, *split), *rows]}

    def check_revision(self, new: TestSet, earlier: Parts) -> None:
        """Raises `BadInput` if entries for these earlier parts cannot be scored on `new`."""

    def figures_of(self, result: Result) -> Sequence[object]:
        return result.value, *(result.detail.get("interval") or (None, None))

    def known_by(self, copy: Copy) -> tuple[list[object], list[object]]:
        """What marks a part in any round, and what marks it among a round's clones."""
        rows = sorted(zip(*map(copy.truth.__getitem__, sorted(copy.truth)), strict=True))
        # The rows with the lowest hashes mostly survive an edit.
        telling = heapq.nsmallest(TELLING_ROWS, rows, lambda row: zlib.crc32(ascii(row).encode()))
        return [rows], list(telling)

    @property
    def channels(self) -> tuple[str, ...]:
        """The descriptions that a judge is asked about. `score` then gets its verdicts."""
        return ()

    @property
    def judged(self) -> bool:
        return bool(self.channels)

    def split_for(self, board: str) -> str:
        """Which parts a board scores."""
        return PUBLIC if self.self_reported else board
