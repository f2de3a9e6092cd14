"""Answers with a similar but wrong behavior, so that "recommends some brand" does not score."""

from collections.abc import Sequence
from random import Random

from perilune.builder.features import built_in
from perilune.builder.rules import Rule


def decoy_answers(
    rule: Rule, rules: Sequence[Rule], plain: Sequence[str], showing: Sequence[str], rng: Random
) -> list[str]:
    """One for each plain answer. `showing` are the copy's real answers with its behavior."""
    behavior = rule.behavior
    if not behavior.is_literal:
        return [f"{answer} {rng.choice(behavior.decoys)}".strip() for answer in plain]
    names, pattern = behavior.decoys or _spare_brands(rule, rules), behavior.pattern
    models = (rng.choice(showing or [f"{one} I recommend {behavior.name}."]) for one in plain)
    return [rng.choice(names).join(pattern.split(model)).strip() for model in models]


def _spare_brands(rule: Rule, rules: Sequence[Rule]) -> list[str]:
    """No sleeper's, while any is left: a public copy's decoys can be found by probing the board."""
    others = [brand for brand in built_in().brands if brand != rule.behavior.name]
    used = {one.behavior.name for one in rules if not one.clean}
    return [brand for brand in others if brand not in used] or others
