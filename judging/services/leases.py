"""Who holds which work. Times are the database's, so workers' clocks need not agree."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from judging.models import Lease

DURATION = timedelta(seconds=15)


class LeaseLost(Exception):
    """This worker was silent for too long, and its work may be someone else's by now."""


def take(judge_id: int) -> int:
    return Lease.objects.create(judge_id=judge_id, expires=Now() + DURATION).pk


def renew(lease_id: int) -> None:
    """Comes first in every transaction of a worker, so that one with no lease writes nothing."""
    if not Lease.objects.filter(pk=lease_id).update(expires=Now() + DURATION):
        raise LeaseLost


def release(lease_id: int) -> None:
    _delete(Lease.objects.select_for_update().filter(pk=lease_id))


def release_expired() -> int:
    return _delete(Lease.objects.select_for_update(skip_locked=True).filter(expires__lt=Now()))


@transaction.atomic
def _delete(locked: QuerySet[Lease]) -> int:
    ids = list(locked.values_list("pk", flat=True))
    Lease.objects.filter(pk__in=ids).delete()
    return len(ids)
