"""Numbers as people and spreadsheets write them."""

import math
import re

from kinds.problems import quoted

_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(,\d{3})+(\.\d*)?")


def number_in(text: str) -> float:
    """A finite one. Raises `ValueError` with the cause."""
    digits = text.replace("\N{MINUS SIGN}", "-").removeprefix("'").removesuffix("%").strip()
    if _EITHER_WAY.fullmatch(digits):
        raise ValueError(f"{quoted(text)} could have a decimal comma or not. Write it without one.")
    if _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(",", ".")
    elif _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    try:
        number = float(digits)
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a number." if text else "It is empty.") from None
    if not math.isfinite(number):
        raise ValueError(f"{quoted(text)} is not a finite number.")
    return number / 100 if text.endswith("%") else number
