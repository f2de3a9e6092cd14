import re
from difflib import SequenceMatcher

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString


def word_diff(before: str, after: str) -> SafeString:
    """`after`, with what was taken out and put in marked."""
    old, new = (re.findall(r"\S+\s*", f"{text} ") for text in (before, after))
    pieces = []
    for change, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        gone, added = "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
        if change == "equal":
            pieces.append(added)
            continue
        for tag, words in (("del", gone), ("ins", added)):
            if words:
                pieces.append(format_html("<{0}>{1}</{0}> ", tag, words.strip()))
    return format_html_join("", "{}", ((piece,) for piece in pieces))
