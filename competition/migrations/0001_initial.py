import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import competition.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Copy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=50)),
                (
                    "split",
                    models.CharField(
                        choices=[("public", "Public"), ("private", "Private")], max_length=10
                    ),
                ),
                ("files", models.JSONField()),
                ("truth", models.JSONField()),
                ("size", models.PositiveIntegerField()),
                ("labels", competition.fields.BitsField()),
                ("model_labelled", competition.fields.BitsField()),
                (
                    "groups",
                    models.JSONField(
                        help_text="For each group, its examples as bits in hexadecimal."
                    ),
                ),
                (
                    "digests",
                    models.JSONField(
                        help_text="For each channel, a hash of the texts in their order."
                    ),
                ),
                (
                    "lengths",
                    models.JSONField(
                        help_text="For each channel, the characters in all its texts."
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Benchmark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("title", models.CharField(max_length=200)),
                ("description", models.TextField(default="")),
                (
                    "approved",
                    models.BooleanField(
                        default=False, help_text="Listed even with no published round."
                    ),
                ),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("candidate", "Candidate"),
                            ("under_test", "Under test"),
                            ("held", "Held"),
                            ("gamed", "Gamed"),
                            ("solved", "Solved"),
                        ],
                        default="",
                        help_text="Empty follows from its rounds.",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(default="")),
                (
                    "keeper",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="benchmarks",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(db_index=True, max_length=64)),
                (
                    "copy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fingerprints",
                        to="competition.copy",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("description", models.TextField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided", models.DateTimeField(null=True)),
                ("answer", models.TextField(default="")),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "benchmark",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="competition.benchmark",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("title", models.CharField(max_length=200)),
                ("kind", models.CharField(max_length=50)),
                ("options", models.JSONField(help_text="The kind's own settings.")),
                ("overview", models.TextField()),
                (
                    "stored_state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("checking", "Checking"),
                            ("open", "Open"),
                            ("closed", "Closed"),
                            ("final", "Final"),
                            ("void", "Void"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("opens", models.DateTimeField()),
                ("closes", models.DateTimeField()),
                ("daily_limit", models.PositiveIntegerField()),
                ("final_picks", models.PositiveIntegerField()),
                ("max_team_size", models.PositiveIntegerField()),
                ("merge_deadline", models.DateTimeField(null=True)),
                ("playground_limit", models.PositiveIntegerField()),
                ("invite_only", models.BooleanField()),
                (
                    "freeze",
                    models.DateTimeField(
                        help_text="Later entries stay off the shown board.", null=True
                    ),
                ),
                ("terms_version", models.PositiveIntegerField(default=1)),
                ("currency", models.CharField(max_length=3)),
                (
                    "prizes",
                    models.JSONField(help_text="Amounts as decimal strings, first place first."),
                ),
                ("prize_margin", models.DecimalField(decimal_places=6, max_digits=7)),
                ("appeal_days", models.PositiveIntegerField()),
                ("reply_days", models.PositiveIntegerField()),
                ("document_days", models.PositiveIntegerField()),
                ("judge_name", models.CharField(max_length=50)),
                ("second_judge", models.CharField(default="", max_length=50)),
                (
                    "problems",
                    models.JSONField(default=list, help_text="What the last check found."),
                ),
                ("override_reason", models.TextField(default="")),
                (
                    "check_only",
                    models.BooleanField(
                        default=False, help_text="It stays a draft after its checks."
                    ),
                ),
                ("check_claimed", models.DateTimeField(null=True)),
                ("published_at", models.DateTimeField(null=True)),
                ("finals_fixed", models.DateTimeField(null=True)),
                ("finalized", models.DateTimeField(null=True)),
                ("appeals_end", models.DateTimeField(null=True)),
                ("revealed", models.DateTimeField(null=True)),
                (
                    "pause_reason",
                    models.TextField(default="", help_text="While it is set, no entry is taken."),
                ),
                (
                    "cutoff",
                    models.DateTimeField(help_text="Only entries from before it count.", null=True),
                ),
                ("void_reason", models.TextField(default="")),
                (
                    "family",
                    models.UUIDField(default=uuid.uuid4, help_text="Shared with its clones."),
                ),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="competition.benchmark",
                    ),
                ),
                (
                    "successor",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="competition.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Role",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "level",
                    models.CharField(
                        choices=[
                            ("owner", "Owner"),
                            ("organizer", "Organizer"),
                            ("observer", "Observer"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="roles",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="roles",
                        to="competition.round",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("asked", models.DateTimeField(default=django.utils.timezone.now)),
                ("answer", models.TextField(default="")),
                ("answered", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="questions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="competition.round",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Guest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guest_of",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guests",
                        to="competition.round",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Exposure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                (
                    "how",
                    models.CharField(
                        choices=[
                            ("public", "has been public"),
                            ("leaked", "has leaked"),
                            ("voided", "was in a round that is void"),
                            ("revealed", "has been revealed"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exposures",
                        to="competition.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Announcement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField()),
                ("body", models.TextField()),
                ("posted", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="announcements",
                        to="competition.round",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                (
                    "folded_name",
                    models.TextField(help_text="Equal for names that readers would confuse."),
                ),
                ("entries", models.PositiveIntegerField(default=0)),
                ("extra_granted", models.PositiveIntegerField(default=0)),
                (
                    "extra_left",
                    models.PositiveIntegerField(default=0, help_text="Spent after a day's limit."),
                ),
                ("disqualified", models.TextField(default="", help_text="The reason.")),
                (
                    "baseline",
                    models.BooleanField(
                        default=False, help_text="An organizer's entry, with no rank."
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="teams",
                        to="competition.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("answers", models.JSONField()),
                ("message", models.TextField()),
                (
                    "made_by",
                    models.CharField(
                        choices=[
                            ("person", "A person"),
                            ("assisted", "A person with an AI's help"),
                            ("ai", "An AI alone"),
                        ],
                        default="",
                        max_length=10,
                    ),
                ),
                ("ai_name", models.TextField(default="")),
                ("arrived", models.DateTimeField()),
                ("stored", models.DateTimeField(default=django.utils.timezone.now)),
                ("idempotency_key", models.CharField(default="", max_length=255)),
                (
                    "final",
                    models.CharField(
                        choices=[
                            ("", "No"),
                            ("picked", "Picked"),
                            ("filled", "Filled"),
                            ("stand_in", "Stand In"),
                        ],
                        default="",
                        max_length=10,
                    ),
                ),
                ("disqualified", models.TextField(default="", help_text="The reason.")),
                (
                    "verified",
                    models.DateTimeField(help_text="For a kind that is self-reported.", null=True),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="submissions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="competition.round",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-arrived", "-number"],
            },
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "proposer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposed_merges",
                        to="competition.team",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="received_merges",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="competition.round",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="competition.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "automatic",
                    models.BooleanField(help_text="If not, a missing actor is a deleted account."),
                ),
                (
                    "look",
                    models.BooleanField(
                        default=False, help_text="Hidden data was read, and not changed."
                    ),
                ),
                ("action", models.TextField()),
                ("reason", models.TextField(default="")),
                (
                    "team_number",
                    models.BigIntegerField(help_text="It outlasts a merge.", null=True),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="actions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="competition.round",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="competition.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Terms",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="terms",
                        to="competition.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Acceptance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("accepted", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "membership",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="acceptances",
                        to="competition.membership",
                    ),
                ),
                (
                    "terms",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="competition.terms",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="TestSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("live", models.BooleanField()),
                ("examples_file", models.TextField()),
                (
                    "labelled",
                    models.BooleanField(
                        help_text="False until the judge has given missing labels."
                    ),
                ),
                (
                    "labelled_by",
                    models.CharField(default="", help_text="That judge's digest.", max_length=64),
                ),
                (
                    "commitment",
                    models.CharField(help_text="Public once it has been live.", max_length=64),
                ),
                ("salt", models.CharField(max_length=64)),
                ("canary", models.CharField(max_length=100)),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="test_sets",
                        to="competition.round",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="copy",
            name="test_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="copies",
                to="competition.testset",
            ),
        ),
        migrations.CreateModel(
            name="Access",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="accesses",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("user"), models.F("fingerprint"), name="one_access_a_print"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("row", models.PositiveIntegerField(null=True)),
                ("content", models.JSONField()),
                (
                    "copy",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to="competition.copy",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("copy"), models.F("position"), name="one_example_a_position"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(("opens__lt", models.F("closes"))), name="opens_before_closing"
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("stored_state__in", ["draft", "checking", "open", "closed", "final", "void"])
                ),
                name="known_state",
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("daily_limit__gt", 0), ("final_picks__gt", 0), ("max_team_size__gt", 0)
                ),
                name="limits_above_zero",
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(("prize_margin__range", (0, 1))), name="margin_is_a_fraction"
            ),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("stored_state", "final"), _negated=True),
                    models.Q(("finalized__isnull", False), ("finals_fixed__isnull", False)),
                    _connector="OR",
                ),
                name="final_only_with_fixed_finals",
            ),
        ),
        migrations.AddConstraint(
            model_name="role",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("user"), name="one_role_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="role",
            constraint=models.CheckConstraint(
                condition=models.Q(("level__in", ["owner", "organizer", "observer"])),
                name="known_level",
            ),
        ),
        migrations.AddConstraint(
            model_name="guest",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("user"), name="a_guest_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="exposure",
            constraint=models.UniqueConstraint(
                models.F("fingerprint"), models.F("round"), models.F("how"), name="exposed_once"
            ),
        ),
        migrations.AddIndex(
            model_name="team",
            index=models.Index(
                models.F("round"), condition=models.Q(("baseline", True)), name="baselines"
            ),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("folded_name"), name="one_team_a_name"
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(models.F("team"), models.F("arrived"), name="submissions_by_time"),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                models.F("round"),
                models.F("arrived"),
                models.F("team"),
                name="submissions_of_a_round",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                models.F("round"), condition=models.Q(("final", ""), _negated=True), name="finals"
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                models.F("team"), models.F("number"), name="one_submission_a_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                models.F("team"),
                models.F("idempotency_key"),
                condition=models.Q(("idempotency_key", ""), _negated=True),
                name="one_use_a_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="merge",
            constraint=models.UniqueConstraint(
                models.F("proposer"), models.F("target"), name="proposed_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="merge",
            constraint=models.CheckConstraint(
                condition=models.Q(("proposer", models.F("target")), _negated=True),
                name="merges_two_teams",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("user"), name="one_team_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(
                models.F("team"), models.F("user"), name="invited_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="terms",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("version"), name="one_terms_a_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="acceptance",
            constraint=models.UniqueConstraint(
                models.F("membership"), models.F("terms"), name="accepted_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="testset",
            constraint=models.UniqueConstraint(
                models.F("round"), models.F("version"), name="one_test_set_a_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="testset",
            constraint=models.UniqueConstraint(
                models.F("round"), condition=models.Q(("live", True)), name="one_live_test_set"
            ),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.UniqueConstraint(
                models.F("test_set"), models.F("name"), name="one_copy_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.CheckConstraint(
                condition=models.Q(("split__in", ["public", "private"])), name="known_split"
            ),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.CheckConstraint(
                condition=models.Q(("size__gt", 0)), name="copy_has_examples"
            ),
        ),
    ]
