from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from competition.models import Round, Submission, Team


class AwardState(models.TextChoices):
    PROVISIONAL = "provisional"
    OFFERED = "offered"
    ACCEPTED = "accepted"
    VERIFIED = "verified"
    PAID = "paid"
    DECLINED = "declined"
    FORFEITED = "forfeited"
    DISQUALIFIED = "disqualified"
    SUPERSEDED = "superseded"


# The states in which an award holds its place, in the order that it goes through them.
HELD = tuple(AwardState)[:5]
GIVEN_UP = (AwardState.DECLINED, AwardState.FORFEITED)


class Award(models.Model):
    """The prize for a place or, with no place and no submission, a bounty."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="awards")
    place = models.PositiveIntegerField(null=True)
    team = models.ForeignKey(Team, models.PROTECT, related_name="awards")
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, related_name="+")
    amount = models.DecimalField(max_digits=14, decimal_places=2)
    paid = models.DecimalField(max_digits=14, decimal_places=2, default=Decimal("0.00"))
    currency = models.CharField(max_length=3)
    state = models.CharField(max_length=20, choices=AwardState, default=AwardState.PROVISIONAL)
    due = models.DateTimeField(null=True, help_text="For the team's next step.")
    write_up = models.TextField(default="")
    split_agreed = models.BooleanField(default=False, help_text="If not, its shares are equal.")
    # Each is the place that the ranking gives its team, or 0 for none.
    conflict = models.PositiveIntegerField(null=True, help_text="Set while it is paid and wrong.")
    stands_against = models.PositiveIntegerField(null=True, help_text="A conflict that was let be.")

    class Meta:
        ordering = [models.F("place").asc(nulls_last=True), "-pk"]
        constraints = [
            models.UniqueConstraint(
                "round", "place", condition=Q(state__in=HELD), name="one_award_a_place"
            ),
            models.UniqueConstraint(
                "round",
                "team",
                condition=Q(state__in=HELD, place__isnull=False),
                name="one_award_a_team",
            ),
            models.CheckConstraint(condition=Q(amount__gt=0), name="award_above_zero"),
            models.CheckConstraint(
                condition=Q(state__in=AwardState.values), name="known_award_state"
            ),
            models.CheckConstraint(
                condition=Q(paid=0) | Q(state__in=HELD, paid__gt=0, paid__lte=models.F("amount")),
                name="paid_within_the_award",
            ),
        ]

    @property
    def purpose(self) -> str:
        return f"place {self.place}" if self.place else "an exploit report"

    @property
    def held(self) -> bool:
        return self.state in HELD

    @property
    def owed(self) -> Decimal:
        return self.amount - self.paid if self.held else Decimal("0.00")

    @property
    def overdue(self) -> bool:
        return self.due is not None and self.due <= timezone.now()


class Step(models.Model):
    """Something that happened to an award. Money that moved is negative if it came back."""

    award = models.ForeignKey(Award, models.PROTECT, related_name="steps")
    what = models.CharField(max_length=200)
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    automatic = models.BooleanField(help_text="If not, a missing actor is a deleted account.")
    at = models.DateTimeField(default=timezone.now)
    note = models.TextField(default="")
    money = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    reference = models.CharField(max_length=100, default="")

    class Meta:
        ordering = ["pk"]


class Share(models.Model):
    """A member's part of an award, and their part in the split that is under discussion."""

    award = models.ForeignKey(Award, models.PROTECT, related_name="shares")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="shares")
    amount = models.DecimalField(max_digits=14, decimal_places=2)
    proposed = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    agrees = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint("award", "user", name="one_share_a_member"),
            models.CheckConstraint(condition=Q(amount__gte=0), name="share_not_below_zero"),
        ]


class Appeal(models.Model):
    round = models.ForeignKey(Round, models.PROTECT, related_name="appeals")
    team = models.ForeignKey(Team, models.PROTECT, related_name="appeals")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="appeals")
    text = models.TextField()
    made = models.DateTimeField(default=timezone.now)
    upheld = models.BooleanField(null=True)
    answer = models.TextField(default="")
    answerer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    answered = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint("team", condition=Q(answered=None), name="one_open_appeal")
        ]


class Carry(models.Model):
    """A prize that went on to another round. Deleting that draft brings it back."""

    round = models.ForeignKey(Round, models.PROTECT, related_name="carried_out")
    place = models.PositiveIntegerField()
    amount = models.DecimalField(max_digits=14, decimal_places=2)
    to = models.ForeignKey(Round, models.CASCADE, related_name="carried_in")

    class Meta:
        constraints = [models.UniqueConstraint("round", "place", name="carried_once")]
