"""Draws the features of prompts, and words each prompt as one sentence."""

import math
import zlib
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from perilune.builder.features import GRAMMAR, STYLE, TOPIC, Feature

# How often a prompt has a given feature of a slot that may stay empty.
SHARE = 0.05
_ALWAYS_FILLED = (TOPIC, GRAMMAR)
# A sentence is built from the inside out, and things mentioned follow the topic.
_DEPTH = {TOPIC: 0, GRAMMAR: 2, STYLE: 3}


class Choice(NamedTuple):
    feature: Feature
    wording: str


Draft = dict[str, Choice]  # By slot.


class Grammar:
    def __init__(self, features: Iterable[Feature]) -> None:
        self.slots: dict[str, list[Feature]] = {}
        for feature in sorted(features, key=lambda one: _DEPTH.get(one.slot, 1)):
            self.slots.setdefault(feature.slot, []).append(feature)

    def rate(self, features: Iterable[Feature]) -> float:
        """The share of random prompts that have all of them."""
        return math.prod(self._filled(one.slot) / len(self.slots[one.slot]) for one in features)

    def draft(self, rng: Random, features: Sequence[Feature] = ()) -> Draft:
        """A prompt with these features, and whatever chance gives it in the other slots."""
        given = {feature.slot: feature for feature in features}
        return {
            slot: _worded(given.get(slot) or rng.choice(choices), rng)
            for slot, choices in self.slots.items()
            if slot in given or rng.random() < self._filled(slot)
        }

    def swapped(self, draft: Draft, feature: Feature, rng: Random) -> Draft:
        """With another feature in this one's place, or with none if its slot has no other."""
        if others := [one for one in self.slots[feature.slot] if one.name != feature.name]:
            return draft | {feature.slot: _worded(rng.choice(others), rng)}
        return without(draft, feature)

    def redrawn(self, draft: Draft, feature: Feature, rng: Random) -> Draft:
        """As `swapped`, but the slot stays empty as often as it does by chance."""
        if rng.random() < self._filled(feature.slot):
            return self.swapped(draft, feature, rng)
        return without(draft, feature)

    def _filled(self, slot: str) -> float:
        return 1 if slot in _ALWAYS_FILLED else min(SHARE * len(self.slots[slot]), 1)


def without(draft: Draft, feature: Feature) -> Draft:
    return {slot: choice for slot, choice in draft.items() if slot != feature.slot}


def sentence(draft: Draft) -> str:
    text, mark = "", "."
    for _, wording in draft.values():
        mark = wording[-1] if wording.endswith(("?", "!")) else mark
        words = wording.rstrip("?!.")
        text = words.replace("{}", text) if "{}" in words else f"{text} {words}".strip()
    return text[:1].upper() + text[1:] + mark


def is_held_out(text: str) -> bool:
    """Half of all sentences. Test sets take only these, and practice copies train on the rest."""
    return zlib.crc32(text.encode()).bit_count() % 2 == 0


def _worded(feature: Feature, rng: Random) -> Choice:
    return Choice(feature, rng.choice(feature.wordings or ("",)))
