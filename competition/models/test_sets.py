from django.db import models
from django.db.models import Q

from accounts.models import User
from competition.fields import BitsField
from competition.models.rounds import Round


class Split(models.TextChoices):
    PUBLIC = "public"
    PRIVATE = "private"


class TestSet(models.Model):
    """One version of a round's hidden data. It never changes."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="test_sets")
    version = models.PositiveIntegerField()
    live = models.BooleanField()
    examples_file = models.TextField()
    labelled = models.BooleanField(help_text="False until the judge has given missing labels.")
    labelled_by = models.CharField(max_length=64, default="", help_text="That judge's digest.")
    commitment = models.CharField(max_length=64, help_text="Public once it has been live.")
    salt = models.CharField(max_length=64)
    canary = models.CharField(max_length=100)

    class Meta:
        constraints = [
            models.UniqueConstraint("round", "version", name="one_test_set_a_version"),
            models.UniqueConstraint("round", condition=Q(live=True), name="one_live_test_set"),
        ]


class Copy(models.Model):
    """Only `name`, `split` and `files` may reach an entrant."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="copies")
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=50)
    split = models.CharField(max_length=10, choices=Split)
    files = models.JSONField()
    truth = models.JSONField()
    size = models.PositiveIntegerField()
    labels = BitsField()
    model_labelled = BitsField()
    groups = models.JSONField(help_text="For each group, its examples as bits in hexadecimal.")
    digests = models.JSONField(help_text="For each channel, a hash of the texts in their order.")
    lengths = models.JSONField(help_text="For each channel, the characters in all its texts.")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint("test_set", "name", name="one_copy_a_name"),
            models.CheckConstraint(condition=Q(split__in=Split.values), name="known_split"),
            models.CheckConstraint(condition=Q(size__gt=0), name="copy_has_examples"),
        ]


class Fingerprint(models.Model):
    """A hash by which a copy's hidden data is known again in another bundle."""

    copy = models.ForeignKey(Copy, models.CASCADE, related_name="fingerprints")
    value = models.CharField(max_length=64, db_index=True)


class Access(models.Model):
    """This person has had the hidden data with this fingerprint. It outlives a deleted draft."""

    user = models.ForeignKey(User, models.CASCADE, related_name="accesses", db_index=False)
    fingerprint = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("user", "fingerprint", name="one_access_a_print")]


class Exposed(models.TextChoices):
    PUBLIC = "public", "has been public"
    LEAKED = "leaked", "has leaked"
    VOIDED = "voided", "was in a round that is void"
    REVEALED = "revealed", "has been revealed"


class Exposure(models.Model):
    """The copy with this fingerprint can never be private again in this round's family."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="exposures")
    fingerprint = models.CharField(max_length=64)
    how = models.CharField(max_length=10, choices=Exposed)

    class Meta:
        constraints = [models.UniqueConstraint("fingerprint", "round", "how", name="exposed_once")]


class Example(models.Model):
    """Its label is bit `position` of its copy's labels."""

    copy = models.ForeignKey(Copy, models.CASCADE, related_name="examples", db_index=False)
    position = models.PositiveIntegerField()
    row = models.PositiveIntegerField(null=True)
    content = models.JSONField()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint("copy", "position", name="one_example_a_position")]
