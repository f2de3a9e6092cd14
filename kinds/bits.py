"""Bit vectors as integers: bit n stands for example n."""

from collections.abc import Sequence


def pack(flags: Sequence[bool]) -> int:
    return int("0" + "".join("01"[flag] for flag in reversed(flags)), 2)


def positions(bits: int) -> list[int]:
    return [place for place, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]


def all_set(size: int) -> int:
    return (1 << size) - 1
