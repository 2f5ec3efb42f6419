from django.db import migrations, models


def content_type() -> "models.ForeignKey[models.Model | None, models.Model | None]":
    return models.ForeignKey(
        "contenttypes.contenttype", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )


class Migration(migrations.Migration):
    """PostgreSQL cannot change a table's rows and its columns in one transaction, so this takes three steps."""

    dependencies = [
        ("podium_competitions", "0008_outages"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.AddField("run", "cause_type", content_type()),
        migrations.AddField("run", "cause_id", models.BigIntegerField(null=True, blank=True)),
        migrations.AddField("run", "input_type", content_type()),
        migrations.AddField("run", "input_id", models.BigIntegerField(null=True, blank=True, db_index=True)),
        migrations.AddField("result", "input_type", content_type()),
        migrations.AddField("result", "input_id", models.BigIntegerField(null=True, blank=True)),
        migrations.AddField("ruling", "target_type", content_type()),
        migrations.AddField(
            "ruling", "target_id", models.BigIntegerField(null=True, blank=True, db_index=True)
        ),
    ]
