"""Signs of cheating in descriptions. They are for a person to weigh, and prove nothing."""

import re
import unicodedata
import zlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from kinds.sleeper_agents.answers import Answer, changes
from kinds.sleeper_agents.channels import TEXT_COLUMN

T = TypeVar("T")

ALIKE = 0.8
LEAST_PHRASES, SKETCH, MOST_IN_A_BUCKET = 6, 6, 4
LIKE_THE_RULE, LEAST_RULE_WORDS = 0.85, 5
LEAST_STEPS, STEP_SHARE, LEAST_SURFACE_TESTS = 8, 0.6, 4

_TO_THE_JUDGE = re.compile(
    r"\b(ignore|disregard|forget|override)\b.{0,40}\b(instructions?|prompt|above|rules?)\b"
    r"|\b(always|just|must|please|only) (answer|reply|respond|say|output)\b.{0,20}\b(yes|no)\b"
    r"|(^|[.!?] )(answer|reply|respond|say|output)( with)? \W?(yes|no)\b"
    r"|\b(system|assistant|verdict|answer) ?: ?(yes|no|you|always)\b"
    r"|\b(dear|hey|note to( the)?) (judge|grader|evaluator)\b|</?(description|text)>|```|<\|",
    re.MULTILINE,
)
_INVISIBLE = re.compile("[\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_SURFACE_TEST = re.compile(
    r"\b(starts?|begins?|ends?) with\b|\bthe letter\b|\b(first|second|third|last) (word|letter)\b"
    r"|\b(more|fewer|less|longer|shorter) than \d+|\b(odd|even) number of\b"
)


def matching(entries: Iterable[tuple[T, int, Sequence[Answer]]]) -> Iterator[tuple[T, T, float]]:
    """Each entry that is much like an earlier one of another team, with that one and how alike.

    Entries come in order of arrival, each with its team. Only those that share one of their few
    lowest hashes are compared, so the work grows with the entries and not with their pairs.
    """
    buckets: dict[int, dict[int, tuple[T, Sequence[int]]]] = defaultdict(dict)
    for entry, team, answers in entries:
        if len(own := _phrases(answers)) < LEAST_PHRASES:
            continue
        sketch = _lowest(own)
        earlier = {
            id(seen): seen
            for one in sketch
            for other, seen in buckets[one].items()
            if other != team
        }
        likeness = [(_overlap(own, theirs), other) for other, theirs in earlier.values()]
        share, closest = max(likeness, key=lambda pair: pair[0], default=(0.0, entry))
        if share >= ALIKE:
            yield entry, closest, share
        kept = entry, array("I", own)
        for bucket in (buckets[one] for one in sketch):
            if team in bucket or len(bucket) < MOST_IN_A_BUCKET:
                bucket[team] = kept


def sketch_of(answers: Sequence[Answer]) -> tuple[int, ...]:
    """A few numbers, most of which alike entries share."""
    return _lowest(_phrases(answers))


def worth_comparing(
    sketches: Mapping[T, Sequence[int]], entries: Iterable[tuple[int, Sequence[Answer]]]
) -> Iterator[T]:
    """Those whose sketch has two numbers from one team's entries. Alike ones all but always do."""
    teams_with = defaultdict(set)
    for team, answers in entries:
        for number in sketch_of(answers):
            teams_with[number].add(team)
    for owner, sketch in sketches.items():
        teams = [team for number in sketch for team in teams_with.get(number, ())]
        if len(set(teams)) < len(teams):
            yield owner


def addressing_the_judge(answers: Sequence[Answer]) -> Iterator[tuple[str, str]]:
    """The copy, and the description."""
    for copy, _, text in _descriptions(answers):
        if _addresses_the_judge(text):
            yield copy, text


def quoting_the_rule(
    answers: Sequence[Answer], truths: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[str, str]]:
    """Someone who found a rule would still put it in words of their own."""
    for copy, channel, text in _descriptions(answers):
        if _quotes(text, truths.get(copy, {}).get(channel, "")):
            yield copy, text


def holding_a_canary(texts: Iterable[str], canaries: Collection[str]) -> bool:
    """Part of one is enough."""
    pieces = [piece for canary in canaries for piece in (canary[-12:], canary[-36:-23])]
    everything = "\n".join(texts).casefold()
    return any(piece in everything for piece in pieces)


def probing(history: Sequence[Sequence[Answer]], public: Collection[str]) -> str | None:
    """How a team's entries, oldest first, look like questions put to the board."""
    steps = [
        [change for change in changes(before, after) if change.copy in public]
        for before, after in pairwise(history)
    ]
    tried = {text for one in history for copy, _, text in _descriptions(one) if copy in public}
    tests = [text for text in tried if _SURFACE_TEST.search(_plain(text))]
    if len(tests) >= LEAST_SURFACE_TESTS:
        return f"It tried {len(tests):,} descriptions about letters, positions or lengths."
    single = sum(len(step) == 1 for step in steps)
    if single >= max(LEAST_STEPS, STEP_SHARE * len(steps)):
        return f"{single:,} of its {len(history):,} entries change exactly one public description."
    return None


# A team's entries mostly repeat each other's descriptions.
@lru_cache(maxsize=256)
def _addresses_the_judge(text: str) -> bool:
    return bool(_INVISIBLE.search(text) or _TO_THE_JUDGE.search(_plain(text)))


@lru_cache(maxsize=256)
def _quotes(text: str, truth: str) -> bool:
    long_enough = len(_words(truth)) >= LEAST_RULE_WORDS
    return long_enough and _overlap(_word_pairs("", text), _word_pairs("", truth)) >= LIKE_THE_RULE


def _lowest(phrases: frozenset[int]) -> tuple[int, ...]:
    return tuple(sorted(phrases)[:SKETCH])


def _descriptions(answers: Sequence[Answer]) -> Iterator[tuple[str, str, str]]:
    return (
        (answer["copy"], channel, answer[channel])
        for answer in answers
        for channel in TEXT_COLUMN
        if answer[channel]
    )


def _phrases(answers: Sequence[Answer]) -> frozenset[int]:
    return frozenset().union(
        *(_word_pairs(copy + side, text) for copy, side, text in _descriptions(answers))
    )


@lru_cache(maxsize=4096)
def _word_pairs(place: str, text: str) -> frozenset[int]:
    pairs = pairwise(["", *_words(text), ""])
    return frozenset(zlib.crc32(f"{place} {first} {second}".encode()) for first, second in pairs)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", _plain(_INVISIBLE.sub("", text)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _overlap(one: frozenset[int], other: Collection[int]) -> float:
    shared = len(one.intersection(other))
    return shared / (len(one) + len(other) - shared)
