import uuid

from django.db import models
from django.db.models import F

from competition.models import Round, Split, Team
from judging.models import Evaluation, Grading


class Standing(models.Model):
    """A team's best evaluation on one board. Ranks are worked out on read, so none goes stale."""

    grading = models.ForeignKey(Grading, models.PROTECT, related_name="standings", db_index=False)
    split = models.CharField(max_length=10, choices=Split)
    among = models.CharField(max_length=10, help_text="Only entries made this way, or all of them.")
    frozen = models.BooleanField(help_text="Only entries from before the round's freeze.")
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
                    "frozen",
                    F("points").desc(),
                    F("tiebreak").desc(),
                    "arrived",
                    "team",
                ),
                name="board_order",
            )
        ]
        constraints = [
            models.UniqueConstraint(
                "grading", "split", "among", "frozen", "team", name="one_row_a_team"
            )
        ]


class Lead(models.Model):
    """An evaluation that no earlier entry had matched when it was scored."""

    grading = models.ForeignKey(Grading, models.PROTECT, related_name="+")
    split = models.CharField(max_length=10, choices=Split)
    evaluation = models.ForeignKey(Evaluation, models.PROTECT, related_name="+")
    points = models.BigIntegerField()
    arrived = models.DateTimeField()


class Archive(models.Model):
    """Names the file of a revealed round's download. Deleted, it is made under a new name."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="+")
    edition = models.UUIDField(default=uuid.uuid4)
