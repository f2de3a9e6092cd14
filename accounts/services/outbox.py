"""Notices are rows first and are sent later, so a mail server that is down loses none."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from accounts.models import Notice, User

log = logging.getLogger(__name__)

MOST_TRIES = 12
FIRST_WAIT = timedelta(seconds=30)


def notify(users: Iterable[User], occasion: str, subject: str, body: str) -> None:
    """Queues a mail for each user who has not had one for this occasion."""
    Notice.objects.bulk_create(
        [
            Notice(user=user, occasion=occasion, subject=subject, body=body)
            for user in users
            if user.email
        ],
        ignore_conflicts=True,
    )


def deliver(notice_id: int) -> None:
    notice = (
        Notice.objects.select_related("user").filter(pk=notice_id, due__lte=timezone.now()).first()
    )
    if notice is None:
        return
    # Booking the next try first is also the claim: of two workers, only one changes the row.
    retry = timezone.now() + FIRST_WAIT * 2**notice.tries if notice.tries + 1 < MOST_TRIES else None
    own = Notice.objects.filter(pk=notice_id)
    if not own.filter(tries=notice.tries).update(tries=notice.tries + 1, due=retry):
        return
    try:
        subject = settings.EMAIL_SUBJECT_PREFIX + notice.subject
        send_mail(subject, notice.body, None, [notice.user.email])
    except OSError as error:
        log.warning("A mail could not be sent (%s).", type(error).__name__)
    else:
        own.update(due=None, delivered=timezone.now())
