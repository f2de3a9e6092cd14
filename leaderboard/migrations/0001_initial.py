import uuid
from decimal import Decimal

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("competition", "0001_initial"),
        ("judging", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Archive",
            fields=[
                (
                    "round",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="competition.round",
                    ),
                ),
                ("edition", models.UUIDField(default=uuid.uuid4)),
            ],
        ),
        migrations.CreateModel(
            name="Award",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.PositiveIntegerField(null=True)),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                (
                    "paid",
                    models.DecimalField(decimal_places=2, default=Decimal("0.00"), max_digits=14),
                ),
                ("currency", models.CharField(max_length=3)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("provisional", "Provisional"),
                            ("offered", "Offered"),
                            ("accepted", "Accepted"),
                            ("verified", "Verified"),
                            ("paid", "Paid"),
                            ("declined", "Declined"),
                            ("forfeited", "Forfeited"),
                            ("disqualified", "Disqualified"),
                            ("superseded", "Superseded"),
                        ],
                        default="provisional",
                        max_length=20,
                    ),
                ),
                ("due", models.DateTimeField(help_text="For the team's next step.", null=True)),
                ("write_up", models.TextField(default="")),
                (
                    "split_agreed",
                    models.BooleanField(default=False, help_text="If not, its shares are equal."),
                ),
                (
                    "conflict",
                    models.PositiveIntegerField(
                        help_text="Set while it is paid and wrong.", null=True
                    ),
                ),
                (
                    "stands_against",
                    models.PositiveIntegerField(help_text="A conflict that was let be.", null=True),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="awards",
                        to="competition.round",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="competition.submission",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="awards",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": [models.OrderBy(models.F("place"), nulls_last=True), "-pk"],
            },
        ),
        migrations.CreateModel(
            name="Carry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.PositiveIntegerField()),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="carried_out",
                        to="competition.round",
                    ),
                ),
                (
                    "to",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="carried_in",
                        to="competition.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exploit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField()),
                ("text", models.TextField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("accepted", models.BooleanField(null=True)),
                ("answer", models.TextField(default="")),
                ("decided", models.DateTimeField(null=True)),
                (
                    "summary",
                    models.TextField(default="", help_text="What the round's report says of it."),
                ),
                ("gamed", models.BooleanField(default=False)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="exploits",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "bounty",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="leaderboard.award",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exploits",
                        to="competition.round",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exploits",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Follow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="follows",
                        to="competition.benchmark",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="follows",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lead",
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
                ("points", models.BigIntegerField()),
                ("arrived", models.DateTimeField()),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judging.evaluation",
                    ),
                ),
                (
                    "grading",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judging.grading",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Share",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                ("proposed", models.DecimalField(decimal_places=2, max_digits=14, null=True)),
                ("agrees", models.BooleanField(default=False)),
                (
                    "award",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="shares",
                        to="leaderboard.award",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="shares",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Standing",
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
                (
                    "among",
                    models.CharField(
                        help_text="Only entries made this way, or all of them.", max_length=10
                    ),
                ),
                (
                    "frozen",
                    models.BooleanField(help_text="Only entries from before the round's freeze."),
                ),
                ("points", models.BigIntegerField()),
                ("tiebreak", models.BigIntegerField()),
                ("arrived", models.DateTimeField()),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="judging.evaluation",
                    ),
                ),
                (
                    "grading",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to="judging.grading",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standings",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-points", "-tiebreak", "arrived", "team_id"],
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("what", models.CharField(max_length=200)),
                (
                    "automatic",
                    models.BooleanField(help_text="If not, a missing actor is a deleted account."),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("note", models.TextField(default="")),
                ("money", models.DecimalField(decimal_places=2, max_digits=14, null=True)),
                ("reference", models.CharField(default="", max_length=100)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "award",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="steps",
                        to="leaderboard.award",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Threshold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                (
                    "measure",
                    models.TextField(default="", help_text="Only results in this measure count."),
                ),
                ("in_percent", models.BooleanField(default=False)),
                ("lower_is_better", models.BooleanField(default=False)),
                ("tasks", models.JSONField(default=list)),
                (
                    "value",
                    models.FloatField(
                        help_text="In the measure's units, or a number of the tasks."
                    ),
                ),
                (
                    "dates",
                    models.JSONField(default=list, help_text="The days that forecasts are about."),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "history",
                    models.JSONField(
                        default=list, help_text="Each best so far: time, value and round."
                    ),
                ),
                ("crossed", models.DateTimeField(null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="thresholds",
                        to="competition.benchmark",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Forecast",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("probability", models.FloatField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forecasts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "threshold",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forecasts",
                        to="leaderboard.threshold",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Appeal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("upheld", models.BooleanField(null=True)),
                ("answer", models.TextField(default="")),
                ("answered", models.DateTimeField(null=True)),
                (
                    "answerer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="appeals",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="appeals",
                        to="competition.round",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="appeals",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("team"),
                        condition=models.Q(("answered", None)),
                        name="one_open_appeal",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.UniqueConstraint(
                models.F("round"),
                models.F("place"),
                condition=models.Q(
                    ("state__in", ("provisional", "offered", "accepted", "verified", "paid"))
                ),
                name="one_award_a_place",
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.UniqueConstraint(
                models.F("round"),
                models.F("team"),
                condition=models.Q(
                    ("place__isnull", False),
                    ("state__in", ("provisional", "offered", "accepted", "verified", "paid")),
                ),
                name="one_award_a_team",
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount__gt", 0)), name="award_above_zero"
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "state__in",
                        [
                            "provisional",
                            "offered",
                            "accepted",
                            "verified",
                            "paid",
                            "declined",
                            "forfeited",
                            "disqualified",
                            "superseded",
                        ],
                    )
                ),
                name="known_award_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="award",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("paid", 0),
                    models.Q(
                        ("paid__gt", 0),
                        ("paid__lte", models.F("amount")),
                        ("state__in", ("provisional", "offered", "accepted", "verified", "paid")),
                    ),
                    _connector="OR",
                ),
                name="paid_within_the_award",
            ),
        ),
        migrations.AddConstraint(
            model_name="carry",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("place"), name="carried_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="follow",
            constraint=models.UniqueConstraint(
                models.F("benchmark"), models.F("user"), name="follows_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="share",
            constraint=models.UniqueConstraint(
                models.F("award"), models.F("user"), name="one_share_a_member"
            ),
        ),
        migrations.AddConstraint(
            model_name="share",
            constraint=models.CheckConstraint(
                condition=models.Q(("amount__gte", 0)), name="share_not_below_zero"
            ),
        ),
        migrations.AddIndex(
            model_name="standing",
            index=models.Index(
                models.F("grading"),
                models.F("split"),
                models.F("among"),
                models.F("frozen"),
                models.OrderBy(models.F("points"), descending=True),
                models.OrderBy(models.F("tiebreak"), descending=True),
                models.F("arrived"),
                models.F("team"),
                name="board_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.UniqueConstraint(
                models.F("grading"),
                models.F("split"),
                models.F("among"),
                models.F("frozen"),
                models.F("team"),
                name="one_row_a_team",
            ),
        ),
        migrations.AddConstraint(
            model_name="forecast",
            constraint=models.CheckConstraint(
                condition=models.Q(("probability__gt", 0), ("probability__lt", 1)),
                name="forecast_has_odds",
            ),
        ),
    ]
