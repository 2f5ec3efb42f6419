import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import competitions.models.run


class Migration(migrations.Migration):

    dependencies = [
        ('contenttypes', '0002_remove_content_type_name'),
        ('podium_competitions', '0011_formats_move_out'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    # These change no column.
    state_operations = [
        migrations.AlterField(model_name='artifact', name='key', field=models.BigIntegerField(default=competitions.models.run._random_key, help_text="For URLs. Ids would count rivals' runs.")),
        migrations.AlterField(model_name='auditentry', name='who', field=models.CharField(help_text='Their name at the time.', max_length=200)),
        migrations.AlterField(model_name='competition', name='archived_length', field=models.PositiveIntegerField(db_column='archived_records', default=0, editable=False)),
        migrations.AlterField(model_name='competition', name='closed_baselines', field=models.PositiveSmallIntegerField(default=0, help_text='How many of your own entries may run on closed models.')),
        migrations.AlterField(model_name='competition', name='slug', field=models.SlugField(help_text='Its name in URLs.', unique=True)),
        migrations.AlterField(model_name='competition', name='team_size', field=models.PositiveSmallIntegerField(default=0, help_text='Maximum members. 0 means no limit.')),
        migrations.AlterField(model_name='finalist', name='is_picked', field=models.BooleanField(help_text="The team picked it. Otherwise it was the team's best.")),
        migrations.AlterField(model_name='ledger', name='length', field=models.PositiveIntegerField(db_column='records', default=0)),
        migrations.AlterField(model_name='ledger', name='messages', field=models.PositiveIntegerField(default=0, help_text='Goes up when any message changes.')),
        migrations.AlterField(model_name='maintainer', name='teams', field=models.ManyToManyField(blank=True, help_text="Teams that they work with but have not joined. They cannot rule on their teams' claims.", related_name='+', to='podium_competitions.team')),
        migrations.AlterField(model_name='message', name='sent_at', field=models.DateTimeField(help_text='When it last changed.')),
        migrations.AlterField(model_name='message', name='text', field=models.TextField(blank=True, help_text='The announcement or answer. Empty until answered.')),
        migrations.AlterField(model_name='page', name='slug', field=models.SlugField(help_text='Its name in URLs.')),
        migrations.AlterField(model_name='parentlink', name='share', field=models.FloatField(help_text='The share of its text that the parent has too. Empty if the link was declared.', null=True)),
        migrations.AlterField(model_name='parentlink', name='submission', field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='parent_links', to='podium_competitions.submission')),
        migrations.AlterField(model_name='phase', name='board_frozen_at', field=models.DateTimeField(blank=True, help_text='Entries from then on are seen only by their own team, until you reveal the board.', null=True, verbose_name='board freezes at')),
        migrations.AlterField(model_name='phase', name='rounds_left', field=models.PositiveIntegerField(editable=False, help_text='Rounds to play back to back. If empty, they follow the clock.', null=True)),
        migrations.AlterField(model_name='phase', name='rounds_paused', field=models.BooleanField(db_column='is_paused', default=False, editable=False)),
        migrations.AlterField(model_name='phase', name='source_audience', field=models.CharField(choices=[('nobody', 'Nobody'), ('organizer', 'Organizer'), ('owner', 'Owner'), ('public', 'Public')], default='owner', help_text='Who may read an entry. Public applies once the entry is scored. Nobody is permanent: a later change does not open earlier entries.', max_length=16)),
        migrations.AlterField(model_name='phase', name='uploads_frozen', field=models.BooleanField(db_column='is_frozen', default=False, editable=False)),
        migrations.AlterField(model_name='policyversion', name='changes', field=models.JSONField(default=list, help_text='A list of [name, old value, new value].')),
        migrations.AlterField(model_name='policyversion', name='competition', field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='policy_versions', to='podium_competitions.competition')),
        migrations.AlterField(model_name='result', name='replaces', field=models.PositiveIntegerField(blank=True, help_text='The result that it replaces.', null=True)),
        migrations.AlterField(model_name='ruling', name='digest', field=models.CharField(blank=True, help_text='The digest of the reviewed claim.', max_length=64)),
        migrations.AlterField(model_name='ruling', name='phase', field=models.ForeignKey(blank=True, help_text='For a ruling on a team: the phase that it applies to. Empty means all phases.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='podium_competitions.phase')),
        migrations.AlterField(model_name='run', name='at_once', field=models.PositiveIntegerField(default=0, help_text="The limit on its team's running runs.")),
        migrations.AlterField(model_name='run', name='detail', field=models.TextField(blank=True, help_text='Text that the entry controls.')),
        migrations.AlterField(model_name='run', name='grade', field=models.CharField(blank=True, max_length=16)),
        migrations.AlterField(model_name='run', name='match', field=models.PositiveIntegerField(blank=True, help_text='Its number, if it is a match.', null=True)),
        migrations.AlterField(model_name='run', name='original', field=models.ForeignKey(blank=True, help_text='The run it repeats.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='reruns', to='podium_competitions.run')),
        migrations.AlterField(model_name='run', name='priority', field=models.PositiveSmallIntegerField(default=0, help_text='Lowest goes first.')),
        migrations.AlterField(model_name='run', name='submission', field=models.ForeignKey(blank=True, db_index=False, help_text='The submission in the first seat, whose verdict waits for this run.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='podium_competitions.submission')),
        migrations.AlterField(model_name='run', name='tries', field=models.PositiveIntegerField(db_column='attempts', default=0)),
        migrations.AlterField(model_name='run', name='trouble', field=models.TextField(blank=True, help_text='Why the last try failed. For organizers only.')),
        migrations.AlterField(model_name='seat', name='detail', field=models.TextField(blank=True, help_text='Text that the entry controls.')),
        migrations.AlterField(model_name='sourcefingerprint', name='hashes', field=models.BinaryField(help_text='From `similarity.fingerprint`. The first byte is the version.')),
        migrations.AlterField(model_name='submission', name='is_sealed', field=models.BooleanField(default=False, help_text='Nobody may ever read its source.')),
        migrations.AlterField(model_name='submission', name='label', field=models.CharField(blank=True, help_text='The name that the entry gives itself.', max_length=200)),
        migrations.AlterField(model_name='submission', name='subject', field=models.CharField(blank=True, help_text='For a claim: the brief.', max_length=80)),
        migrations.AlterField(model_name='team', name='people', field=models.TextField(blank=True, help_text='One person per line. Only organizers see it.')),
        migrations.AlterField(model_name='worker', name='challenges', field=models.JSONField(default=dict, help_text='The version of each installed challenge.')),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=state_operations),
        migrations.CreateModel(
            name='PendingEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('extension', models.CharField(max_length=64)),
                ('name', models.CharField(max_length=64)),
                ('fields', models.JSONField()),
                ('tries', models.PositiveIntegerField(default=0)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddField(model_name='phase', name='published_state', field=models.CharField(blank=True, editable=False, max_length=16)),
        migrations.AddIndex(model_name='run', index=models.Index(fields=['cause_id', 'state'], name='podium_comp_cause_i_246aa0_idx')),
        migrations.AddConstraint(model_name='ruling', constraint=models.CheckConstraint(condition=models.Q(models.Q(('action__in', ['void', 'restore']), ('phase', None), models.Q(models.Q(('batch__isnull', True), ('result__isnull', False), ('submission__isnull', True), ('target_id__isnull', True), ('team__isnull', True)), models.Q(('batch__isnull', True), ('result__isnull', True), ('submission__isnull', True), ('target_id__isnull', False), ('team__isnull', True)), _connector='OR')), models.Q(('action', 'rejudge'), ('phase', None), ('batch__isnull', False), ('result__isnull', True), ('submission__isnull', True), ('target_id__isnull', True), ('team__isnull', True)), models.Q(('action__in', ['disqualify', 'reinstate', 'warn']), ('batch__isnull', True), ('result__isnull', True), ('submission__isnull', True), ('target_id__isnull', True), ('team__isnull', False)), models.Q(('action__in', ['approve', 'reject']), ('phase', None), ('batch__isnull', True), ('result__isnull', True), ('submission__isnull', False), ('target_id__isnull', True), ('team__isnull', True)), models.Q(('action__in', ['attest', 'dispute', 'settle', 'withdraw', 'show', 'hide']), ('phase', None), ('batch__isnull', True), ('result__isnull', True), ('submission__isnull', False), ('target_id__isnull', True), ('team__isnull', True), models.Q(('digest', ''), _negated=True)), _connector='OR'), name='podium_ruling_subject')),
        migrations.AddConstraint(model_name='run', constraint=models.CheckConstraint(condition=models.Q(models.Q(('batch__isnull', True), ('cause_id__isnull', True), ('submission__isnull', False)), models.Q(('batch__isnull', False), ('cause_id__isnull', True), ('submission__isnull', True)), models.Q(('batch__isnull', True), ('cause_id__isnull', False), ('submission__isnull', True)), _connector='OR'), name='podium_run_has_one_cause')),
    ]
