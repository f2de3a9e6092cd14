"""Rules for text that users send, whichever way it comes in."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from kinds.problems import Problems

# Persian needs the first, and many emoji the second.
JOINERS = "\u200c\u200d"
_LONGEST_KEYWORD = 200
# PostgreSQL refuses NUL, and half a surrogate pair cannot be encoded at all.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Normalizing sorts a run of combining marks in quadratic time. No language piles up this many.
_PILE_OF_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")

NOT_UTF8 = (
    "This is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8, or xlsx) "
    "and send it again."
)


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _PILE_OF_MARKS.split(text))


def tidy(text: str) -> str:
    """NFC and trimmed, with line ends that count as one character however they were saved."""
    return normalized("NFC", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def unstorable(text: str) -> str | None:
    if found := _UNSTORABLE.search(text):
        return f"The text holds U+{ord(found[0]):04X}, which is not a character. Remove it."
    return None


def storable(text: str) -> str:
    """For a model's text, which nobody can be asked to mend."""
    return tidy(_UNSTORABLE.sub("\ufffd", text))


def keyword(text: str) -> str:
    """A column's name or a choice, whatever its case and spacing: "Near miss" is near_miss."""
    return _keyword(text.strip()[:_LONGEST_KEYWORD])


@lru_cache(256)
def _keyword(text: str) -> str:
    plain = normalized("NFKC", text).strip().removesuffix(".").casefold()
    return re.sub(r"[\s_-]+", "_", plain).replace("behaviour", "behavior")


def checked(
    text: str,
    field: str,
    most: int,
    problems: Problems,
    *,
    required: bool = False,
    one_line: bool = False,
) -> str:
    """A form's or a request's text, tidied. What is wrong with it goes to `problems`."""
    text, name = tidy(text), field.replace("_", " ").replace("ai ", "AI's ")
    if fault := unstorable(text):
        problems.add(fault, field=field)
    elif len(text) > most:
        problems.add(f"The {name} has {len(text):,} characters. The most is {most:,}.", field=field)
    elif required and not text:
        problems.add(f"The {name} is empty.", field=field)
    elif one_line and not is_one_line(text):
        problems.add(f"The {name} must be one line of printable text.", field=field)
    return text


def is_one_line(text: str) -> bool:
    return all(map(_printable, text))


def printable_line(text: str) -> str:
    """As a validator of a settings file."""
    if not is_one_line(text):
        raise ValueError("Use one line of printable text")
    return text


def _printable(mark: str) -> bool:
    # Unassigned here may be an emoji that is newer than this Python.
    return mark.isprintable() or mark in JOINERS or unicodedata.category(mark) in ("Zs", "Cn")
