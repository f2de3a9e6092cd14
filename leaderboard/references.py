"""A payment's reference, which must never be someone's bank details."""

import re

from kinds.problems import BadInput, Problem, Problems
from kinds.text import checked

MAX_REFERENCE = 100
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]){11,30}")
_CARD = re.compile(r"(?<![\w-])[3-6](?:[ -]?\d){14,15}(?![\w-])")


def checked_reference(text: str, why: str = "") -> str:
    problems = Problems()
    text = checked(text, "reference", MAX_REFERENCE, problems, one_line=True)
    if not text:
        problems.add(f"{why}Give the payment's reference.", field="reference")
    problems.raise_any()
    if any(map(_holds_an_iban, _IBAN.findall(text.upper()))) or any(
        map(_is_a_card, _CARD.findall(text))
    ):
        message = "That looks like an account or a card. Give only the payment's reference."
        raise BadInput(Problem(field="reference", message=message))
    return text


def _holds_an_iban(found: str) -> bool:
    """By its check digits. The match may run on into the words after it."""
    words = found.split()
    codes = ("".join(words[:count]) for count in range(1, len(words) + 1))
    numbers = (
        "".join(str(int(mark, 36)) for mark in code[4:] + code[:4])
        for code in codes
        if len(code) >= 15
    )
    return any(int(number) % 97 == 1 for number in numbers)


def _is_a_card(found: str) -> bool:
    """By Luhn's check digit."""
    digits = [int(mark) for mark in reversed(found) if mark.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * one, 10)) for one in digits[1::2])) % 10 == 0
