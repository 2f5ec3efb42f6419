"""Moves each board's rows and counts into a tally that has the board's key."""

from datetime import UTC, datetime

import django.db.models.deletion
from django.core.management.color import no_style
from django.db import migrations, models

MOVED = ("counted", "last_place", "method", "summary", "sizes", "is_stale")


def make_tallies(apps, schema_editor):
    connection, tally = schema_editor.connection, apps.get_model("podium_leaderboards", "Tally")
    for board in apps.get_model("podium_leaderboards", "Board").objects.using(connection.alias):
        fields = {name: getattr(board, name) for name in MOVED}
        fields["has_divisions"] = board.rows.exclude(division="").exists()
        if not (phase := board.phase).is_revealed:
            fields["hidden_from"] = datetime(1970, 1, 1, tzinfo=UTC) if phase.is_blind else phase.board_frozen_at
        tally.objects.using(connection.alias).create(pk=board.pk, board=board, **fields)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [tally]):
            cursor.execute(statement)
    connection.check_constraints()  # PostgreSQL alters no table that has deferred checks


class Migration(migrations.Migration):

    dependencies = [
        ("podium_competitions", "0017_public_events"),
        ("podium_leaderboards", "0002_versions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("board", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="tallies", to="podium_leaderboards.board")),
                ("is_public", models.BooleanField(default=True, help_text="It leaves out hidden results.")),
                ("state", models.CharField(choices=[("draft", "Draft"), ("current", "Current"), ("retired", "Retired")], default="current", max_length=16)),
                ("due_at", models.DateTimeField(help_text="For a draft, when its lease ends. If retired, when to delete it.", null=True)),
                ("counted", models.PositiveIntegerField(default=0, help_text="The ledger is included up to this number.")),
                ("last_place", models.JSONField(default=list, help_text="Where the last result counted stands in the order.")),
                ("method", models.CharField(blank=True, help_text="A digest of the scoring and its settings.", max_length=64)),
                ("hidden_from", models.DateTimeField(help_text="It counts no entry from this time on.", null=True)),
                ("summary", models.JSONField(default=dict)),
                ("sizes", models.JSONField(default=dict, help_text="How many rows each table has.")),
                ("has_divisions", models.BooleanField(default=False, help_text="Some row has a division.")),
                ("is_stale", models.BooleanField(default=False, help_text="The scoring failed, so results are missing.")),
                ("is_updating", models.BooleanField(default=False, help_text="It is out of date until a draft replaces it.")),
            ],
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(condition=models.Q(("state", "current")), fields=("board", "is_public"), name="podium_tally_current"),
        ),
        migrations.RunPython(make_tallies),
        *(migrations.RemoveField(model_name="board", name=name) for name in MOVED),
        migrations.AddField(
            model_name="board",
            name="recounts",
            field=models.PositiveIntegerField(default=0, help_text="How often hidden runs were revealed."),
        ),
        migrations.RemoveIndex(model_name="row", name="podium_lead_board_i_2bea00_idx"),
        migrations.RemoveIndex(model_name="row", name="podium_lead_team_id_3cd7ce_idx"),
        migrations.RemoveConstraint(model_name="row", name="podium_row_key"),
        migrations.AlterField(
            model_name="row",
            name="board",
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="podium_leaderboards.tally"),
        ),
        migrations.RenameField(model_name="row", old_name="board", new_name="tally"),
        migrations.AlterField(
            model_name="row",
            name="team",
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="podium_competitions.team"),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(fields=["tally", "table", "sort_key", "key"], name="podium_row_order"),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(condition=models.Q(("table", "history")), fields=["tally", "team", "table", "sort_key", "key"], name="podium_row_history"),
        ),
        migrations.AddConstraint(
            model_name="row",
            constraint=models.UniqueConstraint(fields=("tally", "table", "key"), name="podium_row_key"),
        ),
    ]
