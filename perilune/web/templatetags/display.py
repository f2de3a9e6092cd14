"""How pages print things, so that they all print them alike."""

from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import nh3
from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from competition.times import written
from kinds.results import Result

register = template.Library()

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


@register.filter
def score(result: Result) -> str:
    # Only a perfect score may read 100.00%.
    return f"{result.score if result.points == result.possible else min(result.score, 0.9999):.2%}"


@register.filter
def percent(fraction: Decimal) -> str:
    return f"{(fraction * 100).normalize():f}%"


@register.filter
def money(amount: Decimal, currency: str) -> str:
    figure = f"{amount:,.2f}".removesuffix(".00")
    return _SYMBOLS[currency] + figure if currency in _SYMBOLS else f"{figure} {currency}"


@register.filter
def when(moment: datetime) -> SafeString:
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(), written(moment))


@register.filter
def rough_duration(seconds: int) -> str:
    if seconds <= 60:
        return "a minute"
    return f"{-(-seconds // 60)} minutes" if seconds < 7200 else f"{-(-seconds // 3600)} hours"


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_rendered(text))


@lru_cache(maxsize=32)
def _rendered(text: str) -> str:
    return nh3.clean(_MARKDOWN.render(text))


@register.simple_tag
def is_demo() -> bool:
    return bool(settings.DEMO_LOGINS.exists())
