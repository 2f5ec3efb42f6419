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
            name='ProviderKey',
            fields=[
                ('team', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='podium_competitions.team')),
                ('ciphertext', models.TextField(help_text='A Fernet token, which begins with its version.')),
            ],
            options={
                'db_table': 'podium_competitions_providerkey',
            },
        ),
        migrations.CreateModel(
            name='Baseline',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('weights', models.CharField(choices=[('open', 'An open model'), ('closed', 'A closed model'), ('none', 'No model')], max_length=16, verbose_name='runs on')),
                ('model', models.CharField(blank=True, help_text='The broker sends every call to it.', max_length=200)),
                ('parameters', models.JSONField(blank=True, default=dict)),
                ('submission', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='baseline', to='podium_competitions.submission')),
            ],
            options={
                'db_table': 'podium_competitions_baseline',
            },
        ),
        migrations.CreateModel(
            name='Case',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('digest', models.CharField(max_length=64, verbose_name='SHA-256')),
                ('is_withdrawn', models.BooleanField(default=False, help_text='Its results no longer count.', verbose_name='withdrawn')),
                ('split', models.CharField(choices=[('development', 'Development'), ('validation', 'Validation'), ('test', 'Test')], max_length=16)),
                ('number', models.PositiveIntegerField(help_text='Within its split. Teams know a hidden case only by this.')),
                ('phase', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='podium_competitions.phase')),
                ('problem', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='podium_competitions.problem')),
            ],
            options={
                'db_table': 'podium_competitions_case',
                'ordering': ['id'],
                'indexes': [models.Index(fields=['phase', 'is_withdrawn', 'split'], name='podium_comp_phase_i_2d625d_idx')],
                'constraints': [models.UniqueConstraint(fields=('phase', 'split', 'number'), name='podium_case_number'), models.UniqueConstraint(condition=models.Q(('is_withdrawn', False)), fields=('phase', 'name'), name='podium_case_name')],
            },
        ),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=state_operations)]
