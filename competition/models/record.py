from django.db import models
from django.utils import timezone

from accounts.models import User
from competition.models.rounds import Round
from competition.models.teams import Team


class AuditEvent(models.Model):
    """Triggers keep it from change. Names are links, so that a deleted account's can go."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="events")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="actions")
    automatic = models.BooleanField(help_text="If not, a missing actor is a deleted account.")
    look = models.BooleanField(default=False, help_text="Hidden data was read, and not changed.")
    action = models.TextField()
    reason = models.TextField(default="")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    person = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
