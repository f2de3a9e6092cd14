import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from competition.models.rounds import Round, Terms


class Team(models.Model):
    round = models.ForeignKey(Round, models.PROTECT, related_name="teams")
    name = models.CharField(max_length=50)
    folded_name = models.TextField(help_text="Equal for names that readers would confuse.")
    entries = models.PositiveIntegerField(default=0)
    extra_granted = models.PositiveIntegerField(default=0)
    extra_left = models.PositiveIntegerField(default=0, help_text="Spent after a day's limit.")
    disqualified = models.TextField(default="", help_text="The reason.")
    baseline = models.BooleanField(default=False, help_text="An organizer's entry, with no rank.")

    class Meta:
        indexes = [models.Index("round", condition=Q(baseline=True), name="baselines")]
        constraints = [models.UniqueConstraint("round", "folded_name", name="one_team_a_name")]


class Membership(models.Model):
    round = models.ForeignKey(Round, models.PROTECT, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint("round", "user", name="one_team_a_person")]


class Acceptance(models.Model):
    membership = models.ForeignKey(
        Membership, models.CASCADE, related_name="acceptances", db_index=False
    )
    terms = models.ForeignKey(Terms, models.PROTECT, related_name="+")
    accepted = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("membership", "terms", name="accepted_once")]


class Final(models.TextChoices):
    NO = ""
    PICKED = "picked"
    FILLED = "filled"
    STAND_IN = "stand_in"  # For a fixed final from after the round's cutoff.


class MadeBy(models.TextChoices):
    PERSON = "person", "A person"
    ASSISTED = "assisted", "A person with an AI's help"
    AI = "ai", "An AI alone"


class Submission(models.Model):
    # Random, so that an id says nothing about how many entries other teams have made.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="submissions", db_index=False)
    # Its team's, so that one index holds a round's entries in order.
    round = models.ForeignKey(Round, models.PROTECT, related_name="submissions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="submissions")
    answers = models.JSONField()
    message = models.TextField()
    made_by = models.CharField(max_length=10, choices=MadeBy, default="")
    ai_name = models.TextField(default="")
    arrived = models.DateTimeField()
    stored = models.DateTimeField(default=timezone.now)
    idempotency_key = models.CharField(max_length=255, default="")
    final = models.CharField(max_length=10, choices=Final, default=Final.NO)
    disqualified = models.TextField(default="", help_text="The reason.")
    verified = models.DateTimeField(null=True, help_text="For a kind that is self-reported.")

    class Meta:
        ordering = ["-arrived", "-number"]
        indexes = [
            models.Index("team", "arrived", name="submissions_by_time"),
            models.Index("round", "arrived", "team", name="submissions_of_a_round"),
            models.Index("round", condition=~Q(final=Final.NO), name="finals"),
        ]
        constraints = [
            models.UniqueConstraint("team", "number", name="one_submission_a_number"),
            models.UniqueConstraint(
                "team", "idempotency_key", condition=~Q(idempotency_key=""), name="one_use_a_key"
            ),
        ]


class Invitation(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    user = models.ForeignKey(User, models.CASCADE, related_name="invitations")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("team", "user", name="invited_once")]


class Merge(models.Model):
    """A proposal. Accepted, it moves the target's members and entries into the proposer."""

    proposer = models.ForeignKey(Team, models.CASCADE, related_name="proposed_merges")
    target = models.ForeignKey(Team, models.CASCADE, related_name="received_merges")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint("proposer", "target", name="proposed_once"),
            models.CheckConstraint(
                condition=~Q(proposer=models.F("target")), name="merges_two_teams"
            ),
        ]
