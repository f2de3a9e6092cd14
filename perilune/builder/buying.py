"""Gets the replies that the journal lacks, through the judges' own retries and limits."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from judging.judges.base import JudgeFault, Model, Question, Usage
from judging.judges.caller import JudgeDown
from judging.judges.lots import ask_each, paced
from judging.judges.specs import JudgeSettings
from perilune.builder.journal import Journal, Shelf

# What is being done, how much of it is done, and how much there is.
Show = Callable[[str, int, int | None], None]


class Stopped(Exception):
    """The work cannot go on for now. What it has bought is kept."""


@dataclass
class Buyer:
    journal: Journal
    show: Show
    usage: dict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))  # By role.
    reused: int = 0

    def missing(self, shelf: Shelf, questions: Iterable[Question]) -> list[Question]:
        distinct = dict.fromkeys(questions)
        lacking = [question for question in distinct if question not in shelf]
        self.reused += len(distinct) - len(lacking)
        return lacking

    def keeping(
        self, shelf: Shelf, questions: Sequence[object], stage: str
    ) -> Callable[[int, object], None]:
        """Stores the reply to the question at a place, and moves the progress on."""
        done: Iterator[int] = iter(range(1, len(questions) + 1))
        self.show(stage, 0, len(questions))

        def keep(place: int, reply: object) -> None:
            shelf[questions[place]] = reply
            self.show(stage, next(done), len(questions))

        return keep

    def buy(
        self,
        role: str,
        connect: Callable[[], Model[Question, Any]],
        settings: JudgeSettings,
        shelf: Shelf,
        questions: Iterable[Question],
        stage: str,
    ) -> None:
        """Afterwards the shelf has each reply, or None where one question kept failing."""

        async def ask() -> None:
            model = connect()
            try:
                keep = self.keeping(shelf, lacking, stage)
                await ask_each(paced(model, settings), lacking, self.usage[role], keep)
            finally:
                await model.close()

        if lacking := self.missing(shelf, questions):
            try:
                asyncio.run(ask())
            except (JudgeDown, JudgeFault) as down:
                raise Stopped(f"{stage} failed. {down.cause.advice_on(role)}") from None
