import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import competition.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("competition", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Pace",
            fields=[
                ("name", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("booked_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="spend",
                        serialize=False,
                        to="competition.round",
                    ),
                ),
                ("budget", models.PositiveBigIntegerField(help_text="In calls.")),
                ("calls", models.PositiveBigIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("undecided", models.PositiveBigIntegerField(default=0)),
                ("cost", models.DecimalField(decimal_places=10, max_digits=20, null=True)),
                (
                    "served_by",
                    models.JSONField(default=list, help_text="The models that replies have named."),
                ),
                (
                    "held_until",
                    models.DateTimeField(
                        help_text="Set while the next entry does not fit.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JudgeVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("digest", models.CharField(max_length=64)),
                ("remote", models.BooleanField()),
                ("model", models.TextField()),
                ("prompt", models.TextField()),
                ("parameters", models.JSONField()),
                ("pause_cause", models.CharField(default="", max_length=30)),
                ("paused_since", models.DateTimeField(null=True)),
                ("probe_at", models.DateTimeField(null=True)),
                (
                    "live_turn",
                    models.BigIntegerField(default=0, help_text="The latest turn that was served."),
                ),
                (
                    "speed",
                    models.FloatField(help_text="Verdicts a second, for one worker.", null=True),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("name"), models.F("digest"), name="one_version_a_recipe"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Grading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(null=True)),
                ("live", models.BooleanField()),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("checking", "Checking"),
                            ("queueing", "Queueing"),
                            ("rescoring", "Rescoring"),
                            ("rejected", "Rejected"),
                            ("applied", "Applied"),
                            ("discarded", "Discarded"),
                            ("advisory", "Advisory"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("all", "Every entry"),
                            ("contenders", "Each team's picks, best and latest"),
                        ],
                        default="all",
                        max_length=10,
                    ),
                ),
                (
                    "claimed",
                    models.DateTimeField(help_text="By the worker that prepares it.", null=True),
                ),
                (
                    "changes",
                    models.JSONField(default=dict, help_text="How it differs from the one before."),
                ),
                ("problems", models.JSONField(default=list)),
                ("override_reason", models.TextField(default="")),
                (
                    "calls",
                    models.PositiveBigIntegerField(
                        help_text="What its rescoring has to buy.", null=True
                    ),
                ),
                (
                    "backlog",
                    models.PositiveBigIntegerField(
                        default=0, help_text="The evaluations that it needs."
                    ),
                ),
                (
                    "begun",
                    models.PositiveBigIntegerField(
                        default=0, help_text="Of those, the scored or queued."
                    ),
                ),
                ("applied", models.DateTimeField(null=True)),
                ("reason", models.TextField(default="")),
                (
                    "replaced",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judging.grading",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="gradings",
                        to="competition.round",
                    ),
                ),
                (
                    "test_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="competition.testset",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="gradings",
                        to="judging.judgeversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Checkup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("findings", models.JSONField(help_text="Null until they are done.", null=True)),
                ("calls", models.PositiveBigIntegerField(default=0)),
                ("waiting_reason", models.TextField(default="")),
                (
                    "claimed",
                    models.DateTimeField(
                        help_text="By a worker that finishes them late.", null=True
                    ),
                ),
                (
                    "test_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checkups",
                        to="competition.testset",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judging.judgeversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("expires", models.DateTimeField()),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leases",
                        to="judging.judgeversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "split",
                    models.CharField(
                        choices=[("public", "Public"), ("private", "Private")], max_length=10
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "bulk",
                    models.BooleanField(
                        help_text="Nobody is watching it, so live entries go first."
                    ),
                ),
                ("turn", models.BigIntegerField()),
                (
                    "most_calls",
                    models.PositiveIntegerField(
                        help_text="Of a full entry, with no verdict stored."
                    ),
                ),
                ("calls_left", models.PositiveIntegerField(default=0)),
                ("percent_done", models.PositiveSmallIntegerField(default=0)),
                ("scored", models.DateTimeField(null=True)),
                ("points", models.BigIntegerField(default=0)),
                ("possible", models.BigIntegerField(default=0)),
                ("tiebreak", models.BigIntegerField(default=0)),
                ("detail", models.JSONField(default=dict)),
                ("parts", models.JSONField(default=list)),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="competition.submission",
                    ),
                ),
                (
                    "grading",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="judging.grading",
                    ),
                ),
                (
                    "lease",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="evaluations",
                        to="judging.lease",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Overlap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "target",
                    models.CharField(help_text="A copy's digest for one channel.", max_length=64),
                ),
                ("source", models.CharField(max_length=64)),
                (
                    "places",
                    models.JSONField(
                        help_text="For each of the target's texts, its source's, or -1."
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("target"), models.F("source"), name="one_overlap_a_pair"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("description", models.TextField()),
                ("text", models.TextField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("claimed", models.DateTimeField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("yes", "Yes"),
                            ("no", "No"),
                            ("undecided", "Undecided"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(default="")),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="competition.round",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-created"],
            },
        ),
        migrations.CreateModel(
            name="Verdicts",
            fields=[
                ("key", models.UUIDField(primary_key=True, serialize=False)),
                ("yes", competition.fields.BitsField(default=0)),
                ("undecided", competition.fields.BitsField(default=0)),
                ("missing", competition.fields.BitsField()),
                (
                    "lease",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="verdicts",
                        to="judging.lease",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="grading",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("version"), name="one_grading_a_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="grading",
            constraint=models.UniqueConstraint(
                models.F("round"), condition=models.Q(("live", True)), name="one_live_grading"
            ),
        ),
        migrations.AddConstraint(
            model_name="grading",
            constraint=models.UniqueConstraint(
                models.F("round"),
                condition=models.Q(("stage__in", ("checking", "queueing", "rescoring"))),
                name="one_candidate_a_round",
            ),
        ),
        migrations.AddConstraint(
            model_name="grading",
            constraint=models.CheckConstraint(
                condition=models.Q(("live", False), ("stage", "applied"), _connector="OR"),
                name="live_only_if_applied",
            ),
        ),
        migrations.AddConstraint(
            model_name="checkup",
            constraint=models.UniqueConstraint(
                models.F("test_set"), models.F("judge"), name="one_checkup_a_pair"
            ),
        ),
        migrations.AddIndex(
            model_name="evaluation",
            index=models.Index(
                models.F("bulk"),
                models.F("turn"),
                models.F("id"),
                condition=models.Q(("scored", None)),
                name="queue",
            ),
        ),
        migrations.AddIndex(
            model_name="evaluation",
            index=models.Index(
                models.F("lease"),
                condition=models.Q(("lease__isnull", False)),
                name="leased_evaluations",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                models.F("submission"),
                models.F("grading"),
                models.F("split"),
                name="evaluated_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("scored", None),
                    models.Q(
                        ("lease", None), ("points__lte", models.F("possible")), ("possible__gt", 0)
                    ),
                    _connector="OR",
                ),
                name="a_score_is_whole",
            ),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(
                models.F("created"), condition=models.Q(("state", "queued")), name="queued_trials"
            ),
        ),
        migrations.AddIndex(
            model_name="verdicts",
            index=models.Index(
                models.F("lease"),
                condition=models.Q(("lease__isnull", False)),
                name="leased_verdicts",
            ),
        ),
    ]
