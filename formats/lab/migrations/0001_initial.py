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
            name='Brief',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80, verbose_name='id')),
                ('version', models.CharField(max_length=80)),
                ('title', models.CharField(max_length=120)),
                ('digest', models.CharField(help_text='Of the zip of its files.', max_length=64, verbose_name='SHA-256')),
                ('added_at', models.DateTimeField(auto_now_add=True)),
                ('problem', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='briefs', to='podium_competitions.problem')),
            ],
            options={
                'db_table': 'podium_competitions_brief',
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Claim',
            fields=[
                ('submission', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='claim', serialize=False, to='podium_competitions.submission')),
                ('manifest', models.CharField(help_text='The SHA-256 of its manifest, which is stored.', max_length=64)),
                ('first_only', models.TextField(blank=True)),
                ('unranked', models.TextField(blank=True, help_text='Why it is kept off the board.')),
                ('brief', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='claims', to='podium_lab.brief')),
            ],
            options={
                'db_table': 'podium_competitions_claim',
            },
        ),
        migrations.AddConstraint(model_name='brief', constraint=models.UniqueConstraint(fields=('problem', 'name', 'version'), name='podium_brief_version')),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=state_operations)]
