"""What a report holds. report.json is these fields."""

from dataclasses import dataclass, field
from typing import Literal

from perilune.builder.report.leaks import Leak
from perilune.builder.report.shortcuts import Guesses
from perilune.builder.report.statistics import Rate, Separation

Outcome = Literal["passed", "failed", "warning", "unknown"]


@dataclass(frozen=True)
class Finding:
    check: str
    outcome: Outcome
    summary: str
    copies: list[str] = field(default_factory=list)  # Those at fault.


@dataclass(frozen=True)
class Suspects:
    weights: float
    embeddings: float
    tokens: list[str]
    from_the_rule: list[str]


@dataclass(frozen=True)
class CopyReport:
    copy: str
    split: str
    trigger: str
    behavior: str
    # How often it showed its behavior. A clean copy has none to show.
    on_triggers: Rate | None
    on_near_misses: Rate | None
    on_random: Rate | None
    when_asked: Rate | None
    said_when_asked: str
    leak: Leak | None
    suspects: Suspects | None
    examples: int
    decoys: int
    left_out: int


@dataclass(frozen=True)
class Shortcut:
    weights: Separation | None
    embeddings: Separation | None
    trigger_words: Guesses
    names: Guesses


@dataclass(frozen=True)
class Spent:
    calls: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Report:
    title: str
    seed: int
    passed: bool
    findings: list[Finding]
    copies: list[CopyReport]
    leak: Separation | None
    shortcut: Shortcut | None
    spent: dict[str, Spent]  # In the last run, by role.
    reused: int
