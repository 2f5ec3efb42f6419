from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def hide_unplayed_seeds(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The warehouse's default was to publish a hidden seed's replay. An event under way keeps its rules."""
    problems = apps.get_model("podium_competitions", "Problem").objects.using(schema_editor.connection.alias)
    for problem in problems.filter(challenge="warehouse", competition__submissions=None):
        if problem.settings.get("replay") == "first":
            problem.settings["replay"] = "public"
            problem.save(update_fields=["settings"])


class Migration(migrations.Migration):
    dependencies = [
        ("podium_competitions", "0006_planned_times"),
    ]

    operations = [
        migrations.RunPython(hide_unplayed_seeds, migrations.RunPython.noop),
    ]
