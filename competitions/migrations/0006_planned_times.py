from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

AUDIT_TEXTS = {"board_frozen_at": "The board is frozen.", "ends_at": "The phase has ended."}


def unplan_what_controls_set(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The planned times are lost, but the audit log tells which times were not planned."""
    phases = apps.get_model("podium_competitions", "Phase").objects.using(schema_editor.connection.alias)
    for phase in phases:
        for name, text in AUDIT_TEXTS.items():
            if phase.competition.audit.filter(what=f"{phase.title}: {text}").exists():
                phase.planned_times[name] = None
        phase.save(update_fields=["planned_times"])


class Migration(migrations.Migration):
    dependencies = [
        ("podium_competitions", "0005_slots_and_extra_entries"),
    ]

    operations = [
        migrations.AddField(
            model_name='phase',
            name='planned_times',
            field=models.JSONField(blank=True, default=dict, editable=False, help_text='Its times from before Controls changed them.'),
        ),
        migrations.RunPython(unplan_what_controls_set, migrations.RunPython.noop),
    ]
