import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("podium_competitions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Board",
            fields=[
                (
                    "phase",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="board",
                        serialize=False,
                        to="podium_competitions.phase",
                    ),
                ),
                (
                    "version",
                    models.PositiveBigIntegerField(
                        default=0, help_text="Goes up with every change to what is shown."
                    ),
                ),
                (
                    "counted",
                    models.PositiveIntegerField(
                        default=0, help_text="The ledger is included up to this number."
                    ),
                ),
                (
                    "last_place",
                    models.JSONField(
                        default=list, help_text="Where the last result counted stands in the order."
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        blank=True, help_text="A digest of the scoring and its settings.", max_length=64
                    ),
                ),
                ("summary", models.JSONField(default=dict)),
                (
                    "is_stale",
                    models.BooleanField(
                        default=False, help_text="The scoring failed, so results are missing."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("table", models.CharField(max_length=64)),
                ("key", models.BigIntegerField()),
                ("submission", models.PositiveIntegerField()),
                ("order", models.JSONField()),
                ("sort_key", models.BinaryField()),
                ("cells", models.JSONField()),
                ("memory", models.JSONField()),
                (
                    "board",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="podium_leaderboards.board",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="podium_competitions.team",
                    ),
                ),
            ],
            options={
                "ordering": ["sort_key", "key"],
                "indexes": [
                    models.Index(
                        fields=["board", "table", "sort_key", "key"], name="podium_lead_board_i_2bea00_idx"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("board", "table", "key"), name="podium_row_key")
                ],
            },
        ),
    ]
