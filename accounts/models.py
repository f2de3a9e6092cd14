import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone


class Event(models.TextChoices):
    SCORED = "scored", "An entry of your team is scored"
    CLOSED = "closed", "A round of yours closes"
    FINAL = "final", "Its results are published"
    AWARD = "award", "Your team wins a prize, or its award moves on"
    ANNOUNCEMENT = "announcement", "Its organizers announce something"
    THRESHOLD = "threshold", "A benchmark that you follow or run crosses a threshold"


class User(AbstractUser):
    is_organizer = models.BooleanField(default=False, help_text="May create rounds.")
    is_admin = models.BooleanField(default=False, help_text="Keeps the register of benchmarks.")
    muted_events = models.JSONField(default=list, help_text="Events that are not mailed.")
    refusals_clear = models.DateTimeField(
        default=timezone.now, help_text="When the refused entries so far stop counting."
    )

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]


class Token(models.Model):
    """An API token. Only its hash is stored, so it can be shown just once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=50)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    round_slug = models.CharField(max_length=50, default="", help_text="Enters only this round.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class Webhook(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="webhooks")
    url = models.TextField()
    secret = models.CharField(max_length=100)
    events = models.JSONField()

    class Meta:
        ordering = ["pk"]


class Notice(models.Model):
    """A mail in the outbox or, if it has a webhook, a call to that."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="notices")
    sender = models.ForeignKey(
        User, models.CASCADE, null=True, related_name="+", help_text="Set if it names them."
    )
    occasion = models.CharField(max_length=200)
    subject = models.TextField()
    body = models.TextField()
    created = models.DateTimeField(default=timezone.now, db_index=True)
    due = models.DateTimeField(null=True, default=timezone.now, help_text="The next try, if any.")
    tries = models.PositiveSmallIntegerField(default=0)
    delivered = models.DateTimeField(null=True)
    failure = models.TextField(default="")

    class Meta:
        indexes = [models.Index("due", condition=Q(due__isnull=False), name="outbox")]
        constraints = [
            models.UniqueConstraint(
                "user", "occasion", condition=Q(webhook=None), name="one_mail_an_occasion"
            )
        ]
