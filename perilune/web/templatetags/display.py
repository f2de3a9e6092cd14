"""How pages print things, so that they all print them alike."""

from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import nh3
from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timeuntil
from markdown_it import MarkdownIt

from competition.times import written
from kinds.results import Result, percentage

register = template.Library()

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_TONES = {
    **dict.fromkeys(("paid", "ready", "held", "approved", "upheld", "live", "not_crossed"), "good"),
    **dict.fromkeys(
        ("offered", "accepted", "verified", "under_test", "solved", "beaten", "rescoring"), "info"
    ),
    **dict.fromkeys(("provisional", "proposed", "gamed", "waiting", "crossed"), "warn"),
    **dict.fromkeys(("rejected", "disqualified", "forfeited", "leaked"), "bad"),
}
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


@register.filter
def score(result: Result) -> str:
    return result.text


@register.filter
def filled(result: Result) -> str:
    """How far it is from the worst result to the best, as the width of a bar."""
    return percentage(result.points, result.possible)


@register.filter
def percent(fraction: Decimal) -> str:
    return f"{(fraction * 100).normalize():f}%"


@register.filter
def share(fraction: float, style: str = ".0") -> str:
    return format(fraction, f"{style if fraction else '.0'}%").replace("-", "\N{MINUS SIGN}")


@register.filter
def p_value(p: float) -> str:
    return ("p < 0.001" if p < 0.001 else f"p = {p:.3f}").replace(" ", "\N{NO-BREAK SPACE}")


@register.filter
def money(amount: Decimal, currency: str) -> str:
    sign, figure = "-" * (amount < 0), f"{abs(amount):,.2f}".removesuffix(".00")
    return sign + (_SYMBOLS[currency] + figure if currency in _SYMBOLS else f"{figure} {currency}")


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


@register.simple_tag
def countdown(moment: datetime) -> SafeString:
    # Seconds from now rather than a time, so that a wrong clock in the browser changes nothing.
    seconds = int((moment - timezone.now()).total_seconds())
    return format_html(
        '<span class="countdown" data-seconds="{}">{}</span>', seconds, timeuntil(moment)
    )


@register.filter
def in_words(keyword: str) -> str:
    return keyword.replace("_", " ").capitalize()


@register.filter
def badge(state: str) -> SafeString:
    return format_html(
        '<span class="badge {}">{}</span>',
        _TONES.get(state, ""),
        in_words(state),
    )


@register.filter
def places_moved(places: int) -> str:
    return f"{'▲' if places > 0 else '▼'} {abs(places):,}" if places else "–"


@register.simple_tag(takes_context=True)
def tab(context: template.Context, name: str, label: str, *also: str) -> SafeString:
    # The Manage tab holds the whole console, and within that, it is the dashboard.
    here = context["request"].resolver_match.url_name in (name, *also) or (
        "console" in also and context.get("console")
    )
    address = reverse(name, args=[context["round"].slug])
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', address, "page" if here else "false", label
    )


@register.simple_tag(takes_context=True)
def draft_key(context: template.Context) -> str:
    # With the time of sign-up, since another install on this address can reuse the id.
    user = context["user"]
    return f"draft:{user.pk}:{user.date_joined.timestamp():.0f}:{context['round'].slug}"
