from django.db import models
from django.utils import timezone

from accounts.models import User


class Repute(models.TextChoices):
    CANDIDATE = "candidate", "Candidate"
    UNDER_TEST = "under_test", "Under test"
    HELD = "held", "Held"
    GAMED = "gamed", "Gamed"
    SOLVED = "solved", "Solved"


class Benchmark(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(default="")
    keeper = models.ForeignKey(User, models.SET_NULL, null=True, related_name="benchmarks")
    approved = models.BooleanField(default=False, help_text="Listed even with no published round.")
    standing = models.CharField(
        max_length=10, choices=Repute, default="", help_text="Empty follows from its rounds."
    )
    reason = models.TextField(default="")


class Proposal(models.Model):
    """A benchmark that someone would like to see in the register."""

    author = models.ForeignKey(User, models.CASCADE, related_name="proposals")
    title = models.CharField(max_length=200)
    description = models.TextField()
    made = models.DateTimeField(default=timezone.now)
    decided = models.DateTimeField(null=True)
    answer = models.TextField(default="")
    benchmark = models.ForeignKey(Benchmark, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    @property
    def state(self) -> str:
        return "approved" if self.benchmark_id else "rejected" if self.decided else "proposed"
