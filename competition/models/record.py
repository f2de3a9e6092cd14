from typing import Any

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
    team_number = models.BigIntegerField(null=True, help_text="It outlasts a merge.")
    person = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def save(self, *args: Any, **options: Any) -> None:
        self.team_number = self.team_id
        super().save(*args, **options)

    @property
    def team_name(self) -> str | None:
        gone = f"team {self.team_number}" if self.team_number else None
        return self.team.name if self.team else gone
