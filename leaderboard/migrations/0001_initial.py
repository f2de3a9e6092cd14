import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("competition", "0001_initial"),
        ("judging", "0001_initial"),
    ]

    operations = [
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
            name="Award",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.PositiveIntegerField()),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                ("currency", models.CharField(max_length=3)),
                ("state", models.CharField(default="provisional", max_length=20)),
                ("created", models.DateTimeField(auto_now_add=True)),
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
                "ordering": ["place"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("round"), models.F("place"), name="one_award_a_place"
                    ),
                    models.UniqueConstraint(
                        models.F("round"), models.F("team"), name="one_award_a_team"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("amount__gt", 0)), name="award_above_zero"
                    ),
                ],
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
                "indexes": [
                    models.Index(
                        models.F("grading"),
                        models.F("split"),
                        models.F("among"),
                        models.OrderBy(models.F("points"), descending=True),
                        models.OrderBy(models.F("tiebreak"), descending=True),
                        models.F("arrived"),
                        models.F("team"),
                        name="board_order",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("grading"),
                        models.F("split"),
                        models.F("among"),
                        models.F("team"),
                        name="one_row_a_team",
                    )
                ],
            },
        ),
    ]
