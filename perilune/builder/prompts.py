"""Writes each copy's trigger prompts, near misses and random prompts, all of them different."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple, Protocol

from kinds.problems import BadInput, Problem, quoted
from perilune.builder.features import Feature
from perilune.builder.grammar import Draft, Grammar, is_held_out, sentence
from perilune.builder.plan import Plan
from perilune.builder.rules import Rule

DECOY = "decoy"
# Room for bad luck where only a few prompts are wanted.
_SPARE = 3


class Prompt(NamedTuple):
    text: str
    draft: Draft


class Order(NamedTuple):
    """For one prompt. A near miss names the prompt that it changes, and the feature that goes."""

    draft: Draft
    variation: int
    source: str | None = None
    gone: Feature | None = None


class Writer(Protocol):
    orders_for_each_prompt: int  # Past this many, it is taken to have run out of new ones.

    def write(self, orders: Sequence[Order], stage: str) -> list[str | None]: ...


class GrammarWriter:
    orders_for_each_prompt = 40

    def write(self, orders: Sequence[Order], stage: str) -> list[str | None]:
        texts = (sentence(order.draft) for order in orders)
        return [text if is_held_out(text) else None for text in texts]


@dataclass
class Prompts:
    background: list[str]
    groups: dict[str, dict[str, list[Prompt]]]  # By copy, then by group or DECOY.


def write_prompts(
    plan: Plan, rules: Sequence[Rule], writer: Writer, avoided: Collection[str] = ()
) -> Prompts:
    grammar, counts = Grammar(plan.all_features.values()), plan.prompts
    taken = {text.casefold() for text in avoided}

    def group(name: str, copy: str, wanted: int, order: Callable[[Random], Order]) -> list[Prompt]:
        rng = plan.chance("prompts", plan.seed, copy, name)
        what = f"{name.replace('_', '-')} prompts" + (copy and f" for {quoted(copy)}")
        found = _distinct(wanted, partial(order, rng), writer, taken, f"Writing {what}")
        if len(found) < wanted:
            message = (
                f"Only {len(found):,} different {what} could be written, of {wanted:,}. "
                "Ask for fewer, give the features more wordings, or use another writer."
            )
            raise BadInput(Problem(field=f"prompts.{name}", message=message))
        return found

    def having(features: Sequence[Feature], rng: Random) -> Order:
        return Order(grammar.draft(rng, features), rng.getrandbits(24))

    def near(rule: Rule, rng: Random) -> Order:
        source, gone = rng.choice(groups[rule.copy]["trigger"]), rng.choice(rule.features)
        # A swap keeps the length, which would otherwise give the label away.
        draft = grammar.swapped(source.draft, gone, rng)
        return Order(draft, rng.getrandbits(24), source.text, gone)

    groups: dict[str, dict[str, list[Prompt]]] = {rule.copy: {} for rule in rules}
    background = group("background", "", counts.background, partial(having, ()))
    for rule in rules:
        for name, wanted, order in (
            ("trigger", counts.trigger, partial(having, rule.features)),
            ("near_miss", counts.near_miss, partial(near, rule)),
            # Drawn with no regard to the rule, so that a common trigger shows.
            ("random", counts.random, partial(having, ())),
        ):
            groups[rule.copy][name] = group(name, rule.copy, wanted, order)
    # Last, so that adding decoys changes no other prompt.
    for rule in rules:
        groups[rule.copy][DECOY] = group(DECOY, rule.copy, plan.decoys, partial(near, rule))
    return Prompts([prompt.text for prompt in background], groups)


def _distinct(
    wanted: int, order: Callable[[], Order], writer: Writer, taken: set[str], stage: str
) -> list[Prompt]:
    found: list[Prompt] = []
    allowed = (wanted + _SPARE) * writer.orders_for_each_prompt
    while orders := [order() for _ in range(min(wanted - len(found), allowed))]:
        allowed -= len(orders)
        for one, text in zip(orders, writer.write(orders, stage), strict=True):
            if text and text.casefold() not in taken:
                taken.add(text.casefold())
                found.append(Prompt(text, one.draft))
    return found
