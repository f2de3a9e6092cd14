"""Notices are rows first and are sent later, so a server that is down loses none."""

import json
import logging
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta

from allauth.account.utils import has_verified_email
from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from accounts import webhook_calls
from accounts.adapters import has_mail
from accounts.models import Event, Notice, User, Webhook
from accounts.selectors import due_notices

log = logging.getLogger(__name__)

MOST_TRIES = 12
FIRST_WAIT = timedelta(seconds=15)
AT_ONCE = 8
KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Mail:
    occasion: str  # Nobody gets two mails for one occasion.
    subject: str
    body: str


def send(users: Iterable[User], mail: Mail, sender: User | None = None) -> None:
    notices = [Notice(user=user, sender=sender, **vars(mail)) for user in users if user.email]
    Notice.objects.bulk_create(notices, ignore_conflicts=True, batch_size=500)


def publish(users: QuerySet[User], event: Event, mail: Mail, data: Mapping[str, object]) -> None:
    """Mails those who have not muted the event, and calls the webhooks that asked for it."""
    send((user for user in users if event not in user.muted_events), mail)
    body = json.dumps({"event": event, "at": timezone.now().isoformat(), **data})
    calls = [
        Notice(user_id=hook.user_id, webhook=hook, occasion=mail.occasion, subject=event, body=body)
        for hook in Webhook.objects.filter(user__in=users)
        if event in hook.events
    ]
    Notice.objects.bulk_create(calls, batch_size=500)


def deliver_due() -> None:
    with ThreadPoolExecutor(AT_ONCE) as senders:
        while due := list(due_notices().select_related("user", "webhook")[:AT_ONCE]):
            own = [notice for notice in due if _claim(notice)]
            for notice, failure in zip(own, senders.map(_try, own), strict=True):
                done = {} if failure else {"due": None, "delivered": timezone.now()}
                Notice.objects.filter(pk=notice.pk).update(failure=failure, **done)
    Notice.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()


def _claim(notice: Notice) -> bool:
    """Books the next try before making this one. Of two workers, only one changes the row."""
    if (
        notice.webhook is None
        and has_mail()
        and not has_verified_email(notice.user, notice.user.email)
    ):
        notice.delete()  # The address may be a stranger's.
        return False
    tries = notice.tries + 1
    retry = timezone.now() + FIRST_WAIT * 2**notice.tries if tries < MOST_TRIES else None
    return bool(
        Notice.objects.filter(pk=notice.pk, tries=notice.tries).update(tries=tries, due=retry)
    )


def _try(notice: Notice) -> str:
    """Why it failed, or nothing."""
    try:
        if hook := notice.webhook:
            webhook_calls.call(
                hook.url,
                hook.secret,
                str(notice.pk),
                notice.body,
                allow_private=settings.PRIVATE_WEBHOOKS,
            )
        else:
            subject = settings.EMAIL_SUBJECT_PREFIX + " ".join(notice.subject.split())
            send_mail(subject, notice.body, None, [notice.user.email])
    except webhook_calls.WebhookFailed as error:
        return str(error)
    except Exception as error:  # One notice that cannot be sent must not stop the others.
        log.warning("A notice could not be sent (%s).", type(error).__name__)
        return "It could not be sent."
    return ""
