import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    """The tables exist already, because the migrations of `competitions` made them."""

    initial = True

    dependencies = [
        ('podium_competitions', '0011_formats_move_out'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    state_operations = [
        migrations.CreateModel(
            name='Playbook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('due_at', models.DateTimeField(editable=False)),
                ('draft', models.TextField(help_text='Markdown. Describe practices, never challenge content or raw memory.')),
                ('interview', models.TextField(blank=True, help_text='Markdown.')),
                ('excerpts', models.TextField(blank=True, editable=False, help_text="Only the bot's owner can offer them.")),
                ('consented', models.CharField(blank=True, editable=False, max_length=64)),
                ('reviewed', models.CharField(blank=True, editable=False, max_length=64)),
                ('published', models.CharField(blank=True, editable=False, max_length=64)),
                ('phase', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='playbook', to='podium_competitions.phase', verbose_name='season')),
                ('reviewer', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(editable=False, on_delete=django.db.models.deletion.PROTECT, related_name='playbooks', to='podium_competitions.team')),
            ],
            options={
                'db_table': 'podium_competitions_playbook',
            },
        ),
        migrations.CreateModel(
            name='Window',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('opens_at', models.DateTimeField()),
                ('closes_at', models.DateTimeField()),
                ('phase', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='windows', to='podium_competitions.phase')),
            ],
            options={
                'db_table': 'podium_competitions_window',
                'ordering': ['opens_at'],
            },
        ),
        migrations.CreateModel(
            name='SubRound',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('wave', models.PositiveIntegerField()),
                ('key', models.CharField(db_index=True, max_length=200, verbose_name='round id')),
                ('opens_at', models.DateTimeField()),
                ('gate_closes_at', models.DateTimeField()),
                ('deadline_at', models.DateTimeField()),
                ('results_at', models.DateTimeField()),
                ('seed', models.CharField(max_length=64)),
                ('checked', models.CharField(help_text='A digest of the rules by which it was last checked.', max_length=64)),
                ('flaw', models.TextField(blank=True, help_text='What that check found. With a flaw it cannot be joined.')),
                ('is_void', models.BooleanField(default=False, editable=False)),
                ('is_examined', models.BooleanField(default=False, editable=False, help_text='Fair-play checks have run.')),
                ('clock_seen_at', models.DateTimeField(editable=False, help_text="The server's last heartbeat.", null=True)),
                ('problem', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sub_rounds', to='podium_competitions.problem')),
                ('window', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sub_rounds', to='podium_season.window')),
            ],
            options={
                'verbose_name': 'sub-round',
                'db_table': 'podium_competitions_subround',
                'ordering': ['opens_at'],
            },
        ),
        migrations.CreateModel(
            name='Attempt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(help_text="It works only with the team's own token.", max_length=64, unique=True)),
                ('seed', models.CharField(max_length=64)),
                ('salt', models.CharField(max_length=64)),
                ('canary', models.CharField(db_index=True, max_length=32)),
                ('watermark', models.CharField(db_index=True, max_length=32)),
                ('joined_at', models.DateTimeField()),
                ('deadline_at', models.DateTimeField()),
                ('results_at', models.DateTimeField(help_text='It is not even scored before this.')),
                ('budget', models.PositiveIntegerField()),
                ('spent', models.PositiveIntegerField(default=0, verbose_name='calls')),
                ('ending', models.CharField(blank=True, choices=[('submitted', 'The agent submitted'), ('budget', 'Its calls ran out'), ('deadline', 'Its time ran out'), ('ruling', 'An organizer ended it')], max_length=16)),
                ('note', models.TextField(blank=True)),
                ('is_returned', models.BooleanField(default=False, help_text='Its sub-round is void. The bot may retry.')),
                ('was_interrupted', models.BooleanField(default=False, help_text='The server was down while it was open.')),
                ('is_queued', models.BooleanField(default=False, help_text='It has its run.')),
                ('phase', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='attempts', to='podium_competitions.phase')),
                ('problem', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='attempts', to='podium_competitions.problem')),
                ('submission', models.ForeignKey(help_text="The bot's model.", on_delete=django.db.models.deletion.PROTECT, related_name='+', to='podium_competitions.submission')),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='attempts', to='podium_competitions.team')),
                ('sub_round', models.ForeignKey(blank=True, help_text='None in practice.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='attempts', to='podium_season.subround')),
                ('window', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='attempts', to='podium_season.window')),
            ],
            options={
                'db_table': 'podium_competitions_attempt',
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('content', models.TextField(help_text='As JSON text, which can hold any character in every database.')),
                ('attempt', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='calls', to='podium_season.attempt')),
            ],
            options={
                'db_table': 'podium_competitions_call',
                'ordering': ['number'],
                'constraints': [models.UniqueConstraint(fields=('attempt', 'number'), name='podium_call_number')],
            },
        ),
        migrations.CreateModel(
            name='FairPlayFlag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('foreign_mark', 'Foreign mark'), ('same_rare_error', 'Same rare error'), ('acted_without_reading', 'Acted without reading'), ('matching_timing', 'Matching timing'), ('shared_credential', 'Shared credential'), ('check_failed', 'Check failed')], max_length=32)),
                ('evidence', models.TextField()),
                ('raised_at', models.DateTimeField(auto_now_add=True)),
                ('is_open', models.BooleanField(default=True, verbose_name='open')),
                ('attempt', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='signals', to='podium_season.attempt')),
                ('other', models.ForeignKey(help_text='The other bot, or the same.', on_delete=django.db.models.deletion.PROTECT, related_name='+', to='podium_competitions.team')),
            ],
            options={
                'verbose_name': 'fair-play flag',
                'db_table': 'podium_competitions_signal',
                'ordering': ['-is_open', '-id'],
                'default_permissions': ('change',),
                'constraints': [models.UniqueConstraint(fields=('attempt', 'kind', 'other'), name='podium_signal_once')],
            },
        ),
        migrations.AddConstraint(model_name='window', constraint=models.UniqueConstraint(fields=('phase', 'number'), name='podium_window_number')),
        migrations.AddIndex(model_name='subround', index=models.Index(fields=['is_examined', 'deadline_at'], name='podium_comp_is_exam_650294_idx')),
        migrations.AddConstraint(model_name='subround', constraint=models.UniqueConstraint(fields=('window', 'wave', 'problem'), name='podium_sub_round')),
        migrations.AddIndex(model_name='attempt', index=models.Index(fields=['is_queued', 'results_at'], name='podium_comp_is_queu_ff87d2_idx')),
        migrations.AddConstraint(model_name='attempt', constraint=models.UniqueConstraint(condition=models.Q(('is_returned', False), ('was_interrupted', False)), fields=('team', 'window', 'problem'), name='podium_one_attempt')),
        migrations.AddConstraint(model_name='attempt', constraint=models.CheckConstraint(condition=models.Q(('spent__lte', models.F('budget'))), name='podium_attempt_within_budget')),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=state_operations)]
