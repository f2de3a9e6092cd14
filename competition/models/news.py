from django.db import models
from django.utils import timezone

from accounts.models import User
from competition.models.rounds import Round


class Announcement(models.Model):
    round = models.ForeignKey(Round, models.CASCADE, related_name="announcements")
    title = models.TextField()
    body = models.TextField()
    posted = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]


class Question(models.Model):
    """An answer publishes it to everyone, without its author's name."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="questions")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="questions")
    text = models.TextField()
    asked = models.DateTimeField(default=timezone.now)
    answer = models.TextField(default="")
    answered = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
