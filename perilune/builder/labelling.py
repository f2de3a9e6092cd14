"""Says which answers show a behavior: by its name where it is one, and otherwise by the judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from judging.judges.base import Judge, JudgeFault, Pair
from judging.judges.specs import JudgeSettings, build_judge
from kinds.problems import quoted
from perilune.builder.buying import Buyer, Stopped
from perilune.builder.rules import Rule


@dataclass
class Labeller:
    judge: JudgeSettings
    buyer: Buyer

    def labels(self, rule: Rule, answers: Sequence[str]) -> list[bool | None]:
        """None where the judge cannot read an answer whole, or will not say."""
        if rule.clean:
            return [False] * len(answers)
        if rule.behavior.is_literal:
            pattern = rule.behavior.pattern
            return [bool(pattern.search(answer)) for answer in answers]
        stage, recipe = f"Labelling the answers of {quoted(rule.copy)}", self.judge.recipe
        connect = partial(build_judge, recipe, self.judge)
        try:
            readable = {answer for answer in answers if not self._reader.too_long(answer)}
        except JudgeFault as fault:
            raise Stopped(f"{stage} failed. {fault}") from None
        pairs = [Pair(rule.behavior.described, answer) for answer in answers]
        shelf = self.buyer.journal.shelf("judge", recipe.digest)
        asked = (pair for pair in pairs if pair.text in readable)
        self.buyer.buy("judge", connect, self.judge, shelf, asked, stage)
        return [shelf[pair] if pair.text in readable else None for pair in pairs]

    @cached_property
    def _reader(self) -> Judge:
        """Only measures texts, so it opens no connection."""
        return build_judge(self.judge.recipe, self.judge)
