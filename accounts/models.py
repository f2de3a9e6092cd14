from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class User(AbstractUser):
    is_organizer = models.BooleanField(default=False, help_text="May create rounds.")

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]


class Token(models.Model):
    """An API token. Only its hash is stored, so it can be shown just once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=50)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created"]


class Notice(models.Model):
    """A mail in the outbox."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices", db_index=False)
    occasion = models.CharField(max_length=200)
    subject = models.TextField()
    body = models.TextField()
    due = models.DateTimeField(null=True, default=timezone.now, help_text="The next try, if any.")
    tries = models.PositiveSmallIntegerField(default=0)
    delivered = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index("due", condition=models.Q(due__isnull=False), name="outbox")]
        constraints = [models.UniqueConstraint("user", "occasion", name="one_notice_an_occasion")]
