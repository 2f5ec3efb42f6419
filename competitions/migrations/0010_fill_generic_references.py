from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

# Each model's foreign key, the generic reference that replaces it, and the app that gets the target's model.
REPLACED = [
    ("run", "round", "cause", "podium_ladder"),
    ("run", "attempt", "cause", "podium_season"),
    ("run", "case", "input", "podium_cases"),
    ("result", "case", "input", "podium_cases"),
    ("ruling", "attempt", "target", "podium_season"),
    ("ruling", "sub_round", "target", "podium_season"),
]


def fill(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    types = apps.get_model("contenttypes", "ContentType").objects.using(alias)
    for model, old, new, app in REPLACED:
        rows = apps.get_model("podium_competitions", model)._base_manager.using(alias).exclude(**{old: None})
        if rows.exists():
            content_type, _ = types.get_or_create(app_label=app, model=old.replace("_", ""))
            rows.update(**{f"{new}_type": content_type, f"{new}_id": F(f"{old}_id")})


class Migration(migrations.Migration):
    dependencies = [("podium_competitions", "0009_generic_references")]

    operations = [migrations.RunPython(fill)]
