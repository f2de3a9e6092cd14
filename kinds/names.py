"""Matches a name as someone typed it to the one that they must have meant."""

from collections import defaultdict
from collections.abc import Iterable


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._loose: dict[str, list[str]] = defaultdict(list)
        for name in self._exact:
            self._loose[_loosely(name)].append(name)

    def find(self, typed: str) -> str | None:
        """Forgives case, and zeros that a spreadsheet dropped, where only one name can be meant."""
        if typed in self._exact:
            return typed
        candidates = self._loose.get(_loosely(typed), [])
        return candidates[0] if len(candidates) == 1 else None


def _loosely(name: str) -> str:
    digits = name.removesuffix(".0")
    return digits.lstrip("0") or "0" if digits.isdecimal() else name.casefold()
