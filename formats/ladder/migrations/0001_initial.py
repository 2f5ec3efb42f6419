import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    """The tables exist already, because the migrations of `competitions` made them."""

    initial = True

    dependencies = [
        ('podium_competitions', '0011_formats_move_out'),
    ]

    state_operations = [
        migrations.CreateModel(
            name='Round',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('started_at', models.DateTimeField()),
                ('schedule', models.CharField(max_length=64)),
                ('settings', models.JSONField()),
                ('seed', models.CharField(max_length=64)),
                ('strengths', models.JSONField(help_text='For each entry that was drawn: its number and its strength.')),
                ('seats', models.JSONField(help_text='By problem.')),
                ('house', models.JSONField(help_text='By problem, the submissions that could fill empty seats.')),
                ('phase', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='rounds', to='podium_competitions.phase')),
            ],
            options={
                'db_table': 'podium_competitions_round',
                'ordering': ['number'],
                'constraints': [models.UniqueConstraint(fields=('phase', 'number'), name='podium_round_number')],
            },
        ),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=state_operations)]
