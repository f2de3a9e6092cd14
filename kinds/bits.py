"""Bit vectors as integers: bit n stands for example n."""

from collections.abc import Sequence


def pack(flags: Sequence[bool]) -> int:
    return int("0" + "".join("01"[flag] for flag in reversed(flags)), 2)


def positions(bits: int) -> list[int]:
    return [place for place, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]


def all_set(size: int) -> int:
    return (1 << size) - 1


def digits(bits: int, size: int) -> str:
    """A 0 or a 1 for each example, the first on the left."""
    return f"{bits:0{size}b}"[::-1]


def from_digits(text: str) -> int:
    return int(text[::-1], 2)


def rearranged(bits: int, sources: Sequence[int], otherwise: bool) -> int:
    """Bit n is bit `sources[n]` of `bits`, or `otherwise` where that is -1."""
    text = digits(bits, max(sources) + 1) + "01"[otherwise]
    return from_digits("".join(map(text.__getitem__, sources)))
