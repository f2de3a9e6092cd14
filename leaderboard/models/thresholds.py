from datetime import date

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from competition.models import Benchmark


class Threshold(models.Model):
    """An early warning: a value of a measure to reach, or so many of some tasks to solve."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="thresholds")
    title = models.CharField(max_length=200)
    measure = models.TextField(default="", help_text="Only results in this measure count.")
    in_percent = models.BooleanField(default=False)
    lower_is_better = models.BooleanField(default=False)
    tasks = models.JSONField(default=list)
    value = models.FloatField(help_text="In the measure's units, or a number of the tasks.")
    dates = models.JSONField(default=list, help_text="The days that forecasts are about.")
    created = models.DateTimeField(default=timezone.now)
    history = models.JSONField(default=list, help_text="Each best so far: time, value and round.")
    crossed = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    @property
    def days(self) -> list[date]:
        return [date.fromisoformat(day) for day in self.dates]

    @property
    def goal(self) -> str:
        if self.tasks:
            return f"{self.value:.0f} of these {len(self.tasks):,} tasks"
        beyond = "less" if self.lower_is_better else "more"
        return f"{self.measure} of {self.worded(self.value)} or {beyond}"

    def worded(self, value: float) -> str:
        return f"{100 * value:,.4g}%" if self.in_percent else f"{value:,.6g}"

    def is_beyond(self, value: float, other: float) -> bool:
        return value < other if self.lower_is_better else value > other


class Forecast(models.Model):
    """The chance of a crossing by the end of a day in UTC. A revision is a new row."""

    threshold = models.ForeignKey(Threshold, models.CASCADE, related_name="forecasts")
    user = models.ForeignKey(User, models.CASCADE, related_name="forecasts")
    day = models.DateField()
    probability = models.FloatField()
    made = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(probability__gt=0, probability__lt=1), name="forecast_has_odds"
            )
        ]


class Follow(models.Model):
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="follows")
    user = models.ForeignKey(User, models.CASCADE, related_name="follows")

    class Meta:
        constraints = [models.UniqueConstraint("benchmark", "user", name="follows_once")]
