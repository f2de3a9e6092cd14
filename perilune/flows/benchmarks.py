from typing import Any

from django.conf import settings
from django.db import transaction
from django.urls import reverse

from accounts.models import User
from accounts.services.outbox import Mail, send
from competition.models import Proposal
from competition.services import benchmarks


@transaction.atomic
def propose(author: User, title: str, description: str) -> Proposal:
    proposal = benchmarks.propose(author, title, description)
    # One mail a day, however many come.
    mail = _mail(
        f"proposals:{proposal.made.date()}", "A benchmark is proposed", "It waits for you."
    )
    send(User.objects.filter(is_admin=True), mail)
    return proposal


@transaction.atomic
def decide(admin: User, id: int, **decision: Any) -> Proposal:
    proposal = benchmarks.decide(admin, id, **decision)
    subject = f"Your proposal is {proposal.state}"
    send([proposal.author], _mail(f"proposal:{proposal.pk}", subject, proposal.answer))
    return proposal


def _mail(occasion: str, subject: str, text: str) -> Mail:
    return Mail(
        occasion, subject, f"{text}\n\n{settings.SITE_ADDRESS}{reverse('proposals')}\n".lstrip()
    )
