import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import competitions.models.competition


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Competition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(help_text="Its name in addresses.", unique=True)),
                ("title", models.CharField(max_length=120)),
                (
                    "description",
                    models.CharField(blank=True, help_text="One line under the title.", max_length=300),
                ),
                (
                    "rules",
                    models.TextField(
                        blank=True, help_text="Markdown. The settings in force are listed below it."
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC",
                        max_length=64,
                        validators=[competitions.models.competition.validate_time_zone],
                    ),
                ),
                ("kind", models.CharField(max_length=64, verbose_name="submission kind")),
                (
                    "kind_settings",
                    models.JSONField(blank=True, default=dict, verbose_name="submission settings"),
                ),
                ("scoring", models.CharField(max_length=64)),
                ("scoring_settings", models.JSONField(blank=True, default=dict)),
                ("schedule", models.CharField(max_length=64)),
                ("schedule_settings", models.JSONField(blank=True, default=dict)),
                (
                    "review",
                    models.CharField(
                        choices=[("off", "Off"), ("auto", "Auto"), ("required", "Required")],
                        default="off",
                        help_text="Whether a model reads each entry for malware before it runs. Auto means if the server has an endpoint. An entry that gets no verdict is held for you.",
                        max_length=16,
                        verbose_name="model review",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Ledger",
            fields=[
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="podium_competitions.competition",
                    ),
                ),
                ("records", models.PositiveIntegerField(default=0)),
                ("submissions", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Phase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField()),
                ("title", models.CharField(max_length=120)),
                ("starts_at", models.DateTimeField()),
                (
                    "ends_at",
                    models.DateTimeField(blank=True, help_text="Empty means that it stays open.", null=True),
                ),
                (
                    "cooldown_seconds",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="The wait after an entry is scored.",
                        validators=[django.core.validators.MaxValueValidator(31622400)],
                    ),
                ),
                (
                    "failure_limit",
                    models.PositiveIntegerField(
                        default=0, help_text="The failed entries allowed in any one window. 0 means no limit."
                    ),
                ),
                (
                    "failure_window_seconds",
                    models.PositiveIntegerField(
                        default=1800, validators=[django.core.validators.MaxValueValidator(31622400)]
                    ),
                ),
                (
                    "in_flight_limit",
                    models.PositiveIntegerField(
                        default=1,
                        help_text="The entries of one team that may await a verdict. 0 means no limit.",
                    ),
                ),
                (
                    "source_audience",
                    models.CharField(
                        choices=[
                            ("nobody", "Nobody"),
                            ("organizer", "Organizer"),
                            ("owner", "Owner"),
                            ("public", "Public"),
                        ],
                        default="owner",
                        help_text="Who may read an entry. Public means from the moment that it is scored.",
                        max_length=16,
                    ),
                ),
                ("seeds", models.JSONField(blank=True, default=list, verbose_name="hidden seeds")),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phases",
                        to="podium_competitions.competition",
                    ),
                ),
            ],
            options={
                "ordering": ["starts_at"],
            },
        ),
        migrations.CreateModel(
            name="Problem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField()),
                ("challenge", models.CharField(max_length=64)),
                ("settings", models.JSONField(blank=True, default=dict)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="podium_competitions.competition",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("screen", "Screen"),
                            ("review", "Review"),
                            ("trial", "Trial"),
                            ("score", "Score"),
                        ],
                        max_length=16,
                    ),
                ),
                ("seeds", models.JSONField(default=list)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("broken", "Broken"),
                            ("held", "Held"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        help_text="If queued, when it may start. If running, when its lease ends."
                    ),
                ),
                ("lease", models.UUIDField(blank=True, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "trouble",
                    models.TextField(
                        blank=True, help_text="Why the last attempt was lost. For organizers only."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("succeeded", "Succeeded"),
                            ("rejected", "Rejected"),
                            ("failed", "Failed"),
                            ("timed_out", "Timed out"),
                        ],
                        max_length=16,
                    ),
                ),
                ("verdict", models.TextField(blank=True)),
                ("detail", models.TextField(blank=True, help_text="Text that the entry could choose.")),
                ("seconds", models.FloatField(blank=True, null=True)),
                (
                    "phase",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="podium_competitions.phase",
                    ),
                ),
                (
                    "problem",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="podium_competitions.problem",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("recorded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("succeeded", "Succeeded"),
                            ("rejected", "Rejected"),
                            ("failed", "Failed"),
                            ("timed_out", "Timed out"),
                        ],
                        max_length=16,
                    ),
                ),
                ("problem", models.SlugField(db_index=False)),
                ("challenge", models.CharField(max_length=64)),
                ("challenge_version", models.CharField(max_length=64)),
                ("settings", models.JSONField()),
                ("seeds", models.JSONField()),
                ("seats", models.JSONField(help_text="For each: team, submission, digest and metrics.")),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="podium_competitions.competition",
                    ),
                ),
                (
                    "phase",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="podium_competitions.phase",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="result",
                        to="podium_competitions.run",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "audience",
                    models.CharField(
                        choices=[
                            ("nobody", "Nobody"),
                            ("organizer", "Organizer"),
                            ("owner", "Owner"),
                            ("public", "Public"),
                        ],
                        max_length=16,
                    ),
                ),
                ("digest", models.CharField(max_length=64, verbose_name="SHA-256")),
                ("size", models.PositiveIntegerField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="artifacts",
                        to="podium_competitions.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="HeldReview",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": ("change",),
                "indexes": [],
                "constraints": [],
            },
            bases=("podium_competitions.run",),
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("filename", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=64, verbose_name="SHA-256")),
                ("size", models.PositiveIntegerField()),
                ("idempotency_key", models.CharField(blank=True, max_length=255)),
                ("submitted_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("held", "Held for review"),
                            ("succeeded", "Succeeded"),
                            ("rejected", "Rejected"),
                            ("failed", "Failed"),
                            ("timed_out", "Timed out"),
                            ("error", "Platform error"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="podium_competitions.competition",
                    ),
                ),
                (
                    "phase",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="podium_competitions.phase",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveSmallIntegerField()),
                ("metrics", models.JSONField(default=dict)),
                ("score", models.JSONField(blank=True, help_text="The first of the metrics.", null=True)),
                ("log", models.TextField(blank=True)),
                ("cpu_seconds", models.FloatField(blank=True, null=True)),
                ("peak_memory_mb", models.FloatField(blank=True, null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="podium_competitions.run",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seats",
                        to="podium_competitions.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["run_id", "index"],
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
                ("name", models.CharField(max_length=80)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="teams",
                        to="podium_competitions.competition",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="submission",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="submissions",
                to="podium_competitions.team",
            ),
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("recorded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("void", "Void"),
                            ("restore", "Restore"),
                            ("disqualify", "Disqualify"),
                            ("reinstate", "Reinstate"),
                            ("approve", "Approve"),
                            ("reject", "Reject"),
                        ],
                        max_length=16,
                    ),
                ),
                ("reason", models.CharField(max_length=500)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="podium_competitions.competition",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rulings",
                        to="podium_competitions.result",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rulings",
                        to="podium_competitions.submission",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rulings",
                        to="podium_competitions.team",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="podium_competitions.team",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="phase",
            constraint=models.UniqueConstraint(fields=("competition", "slug"), name="podium_phase_slug"),
        ),
        migrations.AddConstraint(
            model_name="phase",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("ends_at", None), ("ends_at__gt", models.F("starts_at")), _connector="OR"
                ),
                name="podium_phase_span",
            ),
        ),
        migrations.AddConstraint(
            model_name="problem",
            constraint=models.UniqueConstraint(fields=("competition", "slug"), name="podium_problem_slug"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "due_at"], name="podium_comp_state_5dbbef_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("phase", "key"), name="podium_run_key"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("lease__isnull", False), ("state", "running")),
                    models.Q(models.Q(("state", "running"), _negated=True), ("lease", None)),
                    _connector="OR",
                ),
                name="podium_run_leased_while_running",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("competition", "number"), name="podium_result_number"),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("run", "index"), name="podium_seat_index"),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(
                models.F("competition"),
                django.db.models.functions.text.Lower("name"),
                name="podium_team_name",
                violation_error_message="This competition already has a team of that name.",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(fields=["phase", "status", "number"], name="podium_comp_phase_i_72d970_idx"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                fields=("competition", "number"), name="podium_submission_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("team", "idempotency_key"),
                name="podium_submission_idempotency_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.UniqueConstraint(fields=("competition", "number"), name="podium_ruling_number"),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("action__in", ["void", "restore"]), ("result__isnull", False), ("team", None)),
                    models.Q(
                        ("action__in", ["disqualify", "reinstate"]), ("result", None), ("team__isnull", False)
                    ),
                    models.Q(("action__in", ["approve", "reject"]), ("result", None), ("team", None)),
                    _connector="OR",
                ),
                name="podium_ruling_subject",
                violation_error_message="Name only a result to void or restore, and otherwise only a team.",
            ),
        ),
    ]
