import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_founders(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A team that did not come from the organizer was registered by its first member."""
    members = apps.get_model("podium_competitions", "Member").objects.using(schema_editor.connection.alias)
    registered = members.filter(team__people="", team__affiliation="").exclude(
        competition__registration="invite_only"
    )
    first_ids = registered.order_by().values("team").annotate(first=models.Min("pk")).values("first")
    members.filter(pk__in=first_ids).update(is_founder=True)


class Migration(migrations.Migration):
    dependencies = [
        ("podium_competitions", "0003_fair_queue"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='member',
            name='is_founder',
            field=models.BooleanField(default=False, help_text='Only an organizer can remove this member.', verbose_name='registered the team'),
        ),
        migrations.CreateModel(
            name="FormerMember",
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('competition', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='podium_competitions.competition')),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='former_members', to='podium_competitions.team')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='as_%(class)s', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "ordering": ['id'],
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=('competition', 'user'), name='podium_formermember_user')],
            },
        ),
        migrations.RunPython(mark_founders, migrations.RunPython.noop),
    ]
