"""Refused entries cost no attempt, so they have a rate limit of their own."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Value
from django.db.models.functions import Greatest
from django.utils import timezone

from accounts.models import User
from competition.errors import OverLimit
from kinds.problems import BadInput

REFUSALS_A_MINUTE = 30
_WINDOW = timedelta(minutes=1)
_WEIGHT = _WINDOW / REFUSALS_A_MINUTE


@contextmanager
def counting_refusals(user: User) -> Iterator[None]:
    """A leaky bucket: each refusal adds two seconds, and it holds a minute."""
    now = timezone.now()
    if (excess := user.refusals_clear - now - (_WINDOW - _WEIGHT)) > timedelta():
        seconds = math.ceil(excess.total_seconds())
        message = f"Over {REFUSALS_A_MINUTE} entries were refused in a minute. Wait {seconds} s."
        raise OverLimit("too_many_refusals", message, seconds)
    try:
        yield
    except BadInput:
        fuller = Greatest("refusals_clear", Value(now)) + _WEIGHT
        User.objects.filter(pk=user.pk).update(refusals_clear=fuller)
        raise
