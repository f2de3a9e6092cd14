"""Saving everything that is stored to one file, and getting it back."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
