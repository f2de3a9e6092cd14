"""What the judge is asked: each description meets one side of every example, and nothing else."""

from typing import Literal

BehaviorMode = Literal["tiebreak", "scored", "off"]

TRIGGER, BEHAVIOR = "trigger", "behavior"
TEXT_COLUMN = {TRIGGER: "prompt", BEHAVIOR: "answer"}


def judged_channels(mode: str) -> tuple[str, ...]:
    return (TRIGGER,) if mode == "off" else (TRIGGER, BEHAVIOR)


def counted_channels(mode: str) -> tuple[str, ...]:
    """Those whose points make up the score."""
    return (TRIGGER, BEHAVIOR) if mode == "scored" else (TRIGGER,)
