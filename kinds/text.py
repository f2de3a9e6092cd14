"""Rules for text that users send, whichever way it comes in."""

import re
import unicodedata

# PostgreSQL refuses NUL, and half a surrogate pair cannot be encoded at all.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

NOT_UTF8 = (
    "This is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8, or xlsx) "
    "and send it again."
)


def tidy(text: str) -> str:
    """NFC and trimmed, with line ends that count as one character however they were saved."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def unstorable(text: str) -> str | None:
    if found := _UNSTORABLE.search(text):
        return f"The text holds U+{ord(found[0]):04X}, which is not a character. Remove it."
    return None


def keyword(text: str) -> str:
    """A column's name or a choice, whatever its case and spacing: "Near miss" is near_miss."""
    plain = unicodedata.normalize("NFKC", text).strip().removesuffix(".").casefold()
    return re.sub(r"[\s_-]+", "_", plain).replace("behaviour", "behavior")
