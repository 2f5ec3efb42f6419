import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('contenttypes', '0002_remove_content_type_name'),
        ('podium_competitions', '0011_formats_move_out'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    # These change no column.
    state_operations = [
        migrations.AlterField(model_name='competition', name='archived_length', field=models.PositiveIntegerField(db_column='archived_records', default=0, editable=False)),
        migrations.AlterField(model_name='ledger', name='length', field=models.PositiveIntegerField(db_column='records', default=0)),
        migrations.AlterField(model_name='parentlink', name='share', field=models.FloatField(help_text='Of its text, that the parent has too. Empty if its team declared the link.', null=True)),
        migrations.AlterField(model_name='parentlink', name='submission', field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='parent_links', to='podium_competitions.submission')),
        migrations.AlterField(model_name='phase', name='rounds_paused', field=models.BooleanField(db_column='is_paused', default=False, editable=False)),
        migrations.AlterField(model_name='phase', name='uploads_frozen', field=models.BooleanField(db_column='is_frozen', default=False, editable=False)),
        migrations.AlterField(model_name='policyversion', name='competition', field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='policy_versions', to='podium_competitions.competition')),
        migrations.AlterField(model_name='result', name='replaces', field=models.PositiveIntegerField(blank=True, help_text='After a rejudge: the result in whose place it counts.', null=True)),
        migrations.AlterField(model_name='run', name='grade', field=models.CharField(blank=True, max_length=16)),
        migrations.AlterField(model_name='run', name='tries', field=models.PositiveIntegerField(db_column='attempts', default=0)),
        migrations.AlterField(model_name='run', name='trouble', field=models.TextField(blank=True, help_text='Why the last try failed. For organizers only.')),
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
