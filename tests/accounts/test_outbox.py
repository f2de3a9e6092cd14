from datetime import timedelta

import time_machine
from django.core import mail
from django.utils import timezone

from accounts.services.outbox import Mail, send
from tests.support.in_process import Person, deliver_all
from tests.support.machine import free_port


def test_a_mail_outlasts_a_mail_server_that_is_down_and_goes_once(organizer, settings):
    send([organizer.user], Mail("occasion", "Subject", "Body"))
    working, settings.EMAIL_BACKEND = (
        settings.EMAIL_BACKEND,
        "django.core.mail.backends.smtp.EmailBackend",
    )
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    deliver_all()
    settings.EMAIL_BACKEND = working
    deliver_all()
    assert mail.outbox == []
    for hours in (1, 100):
        with time_machine.travel(timezone.now() + timedelta(hours=hours)):
            deliver_all()
    assert [message.subject for message in mail.outbox] == ["[Perilune] Subject"]


def test_with_a_mail_server_nothing_goes_to_an_unverified_address(organizer, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    claimant = Person("claimant").user
    claimant.emailaddress_set.update(verified=False)
    send([organizer.user, claimant], Mail("occasion", "Subject", "Body"))
    deliver_all()
    assert [message.to for message in mail.outbox] == [["olga@example.org"]]
