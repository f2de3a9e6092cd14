import uuid
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import User
from competition.models.benchmarks import Benchmark
from kinds import registry
from kinds.base import Kind


class State(models.TextChoices):
    DRAFT = "draft"
    CHECKING = "checking"
    OPEN = "open"
    CLOSED = "closed"
    FINAL = "final"
    VOID = "void"


RUNNING = (State.OPEN, State.CLOSED)
OVER = (State.FINAL, State.VOID)
PUBLISHED = (*RUNNING, *OVER)

CHECK_LEASE = timedelta(seconds=45)
RETRY_AFTER = timedelta(seconds=3)


def claim_time(*, retry_soon: bool = False) -> datetime:
    """For a worker's claim on a check. One to be retried is dated so that it soon lapses."""
    return timezone.now() - (CHECK_LEASE - RETRY_AFTER if retry_soon else timedelta(0))


class Round(models.Model):
    benchmark = models.ForeignKey(Benchmark, models.PROTECT, related_name="rounds")
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    kind = models.CharField(max_length=50)
    options = models.JSONField(help_text="The kind's own settings.")
    overview = models.TextField()
    stored_state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    opens = models.DateTimeField()
    closes = models.DateTimeField()
    daily_limit = models.PositiveIntegerField()
    final_picks = models.PositiveIntegerField()
    max_team_size = models.PositiveIntegerField()
    merge_deadline = models.DateTimeField(null=True)
    playground_limit = models.PositiveIntegerField()
    invite_only = models.BooleanField()
    freeze = models.DateTimeField(null=True, help_text="Later entries stay off the shown board.")
    terms_version = models.PositiveIntegerField(default=1)
    currency = models.CharField(max_length=3)
    prizes = models.JSONField(help_text="Amounts as decimal strings, first place first.")
    prize_margin = models.DecimalField(max_digits=7, decimal_places=6)
    appeal_days = models.PositiveIntegerField()
    reply_days = models.PositiveIntegerField()
    document_days = models.PositiveIntegerField()
    judge_name = models.CharField(max_length=50)
    second_judge = models.CharField(max_length=50, default="")
    problems = models.JSONField(default=list, help_text="What the last check found.")
    override_reason = models.TextField(default="")
    check_only = models.BooleanField(default=False, help_text="It stays a draft after its checks.")
    check_claimed = models.DateTimeField(null=True)
    published_at = models.DateTimeField(null=True)
    finals_fixed = models.DateTimeField(null=True)
    finalized = models.DateTimeField(null=True)
    appeals_end = models.DateTimeField(null=True)
    revealed = models.DateTimeField(null=True)

    pause_reason = models.TextField(default="", help_text="While it is set, no entry is taken.")
    cutoff = models.DateTimeField(null=True, help_text="Only entries from before it count.")
    void_reason = models.TextField(default="")
    successor = models.OneToOneField("self", models.SET_NULL, null=True, related_name="+")
    family = models.UUIDField(default=uuid.uuid4, help_text="Shared with its clones.")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(opens__lt=F("closes")), name="opens_before_closing"),
            models.CheckConstraint(condition=Q(stored_state__in=State.values), name="known_state"),
            models.CheckConstraint(
                condition=Q(daily_limit__gt=0, final_picks__gt=0, max_team_size__gt=0),
                name="limits_above_zero",
            ),
            models.CheckConstraint(
                condition=Q(prize_margin__range=(0, 1)), name="margin_is_a_fraction"
            ),
            models.CheckConstraint(
                condition=~Q(stored_state=State.FINAL)
                | Q(finals_fixed__isnull=False, finalized__isnull=False),
                name="final_only_with_fixed_finals",
            ),
        ]

    @property
    def state(self) -> State:
        """The clock closes a round, whether or not anything has stored that yet."""
        if self.stored_state == State.OPEN and timezone.now() >= self.closes:
            return State.CLOSED
        return State(self.stored_state)

    @property
    def published(self) -> bool:
        return self.stored_state in PUBLISHED

    @property
    def over(self) -> bool:
        return self.stored_state in OVER

    @property
    def frozen(self) -> bool:
        return self.freeze is not None and timezone.now() >= self.freeze and not self.over

    @property
    def upcoming(self) -> bool:
        return self.stored_state == State.OPEN and timezone.now() < self.opens

    @property
    def merges_end(self) -> datetime:
        return min(self.merge_deadline or self.closes, self.closes)

    @property
    def amounts(self) -> list[Decimal]:
        return [Decimal(amount) for amount in self.prizes]

    @property
    def pool(self) -> Decimal:
        return sum(self.amounts, Decimal(0))

    @property
    def scorer(self) -> Kind:
        return registry.scorer(self.kind, self.options)

    @property
    def behavior(self) -> str:
        """For the judge's work, which only a judged kind has."""
        return str(self.options.get("behavior", ""))


class Terms(models.Model):
    """One version of a round's terms. It never changes."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="terms")
    version = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("round", "version", name="one_terms_a_version")]


class Level(models.TextChoices):
    OWNER = "owner"
    ORGANIZER = "organizer"
    OBSERVER = "observer"


WITH_HIDDEN_DATA = (Level.OWNER, Level.ORGANIZER)


class Role(models.Model):
    round = models.ForeignKey(Round, models.CASCADE, related_name="roles")
    user = models.ForeignKey(User, models.CASCADE, related_name="roles")
    level = models.CharField(max_length=10, choices=Level)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint("round", "user", name="one_role_a_person"),
            models.CheckConstraint(condition=Q(level__in=Level.values), name="known_level"),
        ]


class Guest(models.Model):
    """This person may join the round even if it is by invitation only."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="guests")
    user = models.ForeignKey(User, models.CASCADE, related_name="guest_of")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("round", "user", name="a_guest_once")]
