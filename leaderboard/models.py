from django.db import models
from django.db.models import F, Q

from competition.models import Round, Split, Submission, Team
from judging.models import Evaluation, Grading


class Standing(models.Model):
    """A team's best evaluation on one board. Ranks are worked out on read, so none goes stale."""

    grading = models.ForeignKey(Grading, models.PROTECT, related_name="standings", db_index=False)
    split = models.CharField(max_length=10, choices=Split)
    among = models.CharField(max_length=10, help_text="Only entries made this way, or all of them.")
    team = models.ForeignKey(Team, models.PROTECT, related_name="standings")
    evaluation = models.ForeignKey(Evaluation, models.PROTECT, related_name="+")
    # Copied from the evaluation, so that one index holds the board in order.
    points = models.BigIntegerField()
    tiebreak = models.BigIntegerField()
    arrived = models.DateTimeField()

    class Meta:
        ordering = ["-points", "-tiebreak", "arrived", "team_id"]
        indexes = [
            models.Index(
                *(
                    "grading",
                    "split",
                    "among",
                    F("points").desc(),
                    F("tiebreak").desc(),
                    "arrived",
                    "team",
                ),
                name="board_order",
            )
        ]
        constraints = [
            models.UniqueConstraint("grading", "split", "among", "team", name="one_row_a_team")
        ]


class Lead(models.Model):
    """An evaluation that no earlier entry had matched when it was scored."""

    grading = models.ForeignKey(Grading, models.PROTECT, related_name="+")
    split = models.CharField(max_length=10, choices=Split)
    evaluation = models.ForeignKey(Evaluation, models.PROTECT, related_name="+")
    points = models.BigIntegerField()
    arrived = models.DateTimeField()


class Award(models.Model):
    round = models.ForeignKey(Round, models.PROTECT, related_name="awards")
    place = models.PositiveIntegerField()
    team = models.ForeignKey(Team, models.PROTECT, related_name="awards")
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")
    amount = models.DecimalField(max_digits=14, decimal_places=2)
    currency = models.CharField(max_length=3)
    state = models.CharField(max_length=20, default="provisional")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["place"]
        constraints = [
            models.UniqueConstraint("round", "place", name="one_award_a_place"),
            models.UniqueConstraint("round", "team", name="one_award_a_team"),
            models.CheckConstraint(condition=Q(amount__gt=0), name="award_above_zero"),
        ]
