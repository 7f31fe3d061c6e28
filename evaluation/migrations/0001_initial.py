import django.db.models.deletion
import django.utils.timezone
import evaluation.models.studies
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Gold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(help_text="The sentence's id, or the row of the uploaded gold.", max_length=200)),
                ('automatic', models.BooleanField(default=True)),
                ('source', models.TextField(blank=True)),
                ('text_a', models.TextField()),
                ('text_b', models.TextField()),
                ('answer', models.CharField(choices=[('a', 'A'), ('b', 'B'), ('tie', 'Tie')], max_length=3)),
                ('reason', models.TextField(blank=True, help_text='Shown to a judge who misses it in the quiz.')),
            ],
            options={
                'verbose_name_plural': 'gold',
            },
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField()),
                ('key', models.CharField(help_text="The user's id, or the line number.", max_length=200)),
                ('sampled', models.BooleanField(default=True)),
                ('text', models.TextField(blank=True, help_text='The well-formed original, if the study has originals.')),
                ('source', models.TextField(blank=True, help_text='What the outputs were made from, such as a prompt.')),
                ('tag', models.TextField(blank=True)),
                ('tree', models.TextField(blank=True, help_text='The sentence in CoNLL-U, if it came from a treebank.')),
            ],
        ),
        migrations.CreateModel(
            name='Judge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=evaluation.models.studies.new_token, max_length=32, unique=True)),
                ('pseudonym', models.CharField(max_length=40)),
                ('external_id', models.CharField(blank=True, help_text="A Prolific id or invitee's label.", max_length=200)),
                ('entry', models.JSONField(blank=True, default=dict, help_text="Prolific's other entry parameters.")),
                ('intake', models.JSONField(blank=True, default=dict, help_text='Answers to the intake questions.')),
                ('stage', models.CharField(choices=[('instructions', 'Instructions'), ('consent', 'Consent'), ('intake', 'Intake'), ('feedback', 'Feedback'), ('judging', 'Judging')], default='instructions', max_length=20)),
                ('ending', models.CharField(blank=True, choices=[('complete', 'Finished'), ('no_work', 'No work was left'), ('closed', 'The study closed'), ('no_consent', 'Did not consent'), ('screened_out', 'Did not meet the intake criteria'), ('failed_quiz', 'Failed the quiz'), ('failed_gold', 'Failed the gold checks'), ('removed', 'Excluded by an admin')], max_length=20)),
                ('qualified', models.BooleanField(default=False, help_text='Passed the quiz, or enough gold questions.')),
                ('excluded_reason', models.TextField(blank=True)),
                ('vouched', models.BooleanField(default=False, help_text='Reinstated, so gold no longer excludes them.')),
                ('seed', models.BigIntegerField(default=0, help_text="Fixes where this judge's gold falls, and its sides.")),
                ('handed', models.PositiveIntegerField(default=0, help_text='Assignments so far, of every kind.')),
                ('last_answered', models.PositiveIntegerField(default=0, help_text='The assignment to undo; 0 for none.')),
                ('regular_answers', models.PositiveIntegerField(default=0)),
                ('quiz_answers', models.PositiveIntegerField(default=0)),
                ('quiz_misses', models.PositiveIntegerField(default=0)),
                ('gold_answers', models.PositiveIntegerField(default=0)),
                ('gold_misses', models.PositiveIntegerField(default=0)),
                ('started_at', models.DateTimeField(blank=True, help_text='Empty for an unused invitation.', null=True)),
                ('consented_at', models.DateTimeField(blank=True, null=True)),
                ('last_seen_at', models.DateTimeField(blank=True, null=True)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Matchup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('identical', models.PositiveIntegerField(default=0, help_text='Sentences not shown, being the same.')),
                ('settled_at', models.DateTimeField(blank=True, help_text='When optional stopping ended it.', null=True)),
                ('settlement', models.JSONField(blank=True, default=dict, help_text='The evidence that settled it.')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='RateLimit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('bucket', models.CharField(max_length=64, unique=True)),
                ('hits', models.PositiveIntegerField(default=0)),
                ('expires_at', models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name='WorkerHeartbeat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(help_text='SHA-256; the token itself is not kept.', max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('last_used_at', models.DateTimeField(blank=True, null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Comparison',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('quota', models.PositiveIntegerField()),
                ('filled', models.PositiveIntegerField(default=0, help_text='Seats that are leased or answered.')),
                ('active', models.BooleanField(default=True, help_text='False once its pair of systems is settled.')),
                ('first_swapped', models.BooleanField(default=False, help_text='Whether seat 0 shows `b` first.')),
                ('sweep', models.PositiveIntegerField(default=0)),
                ('shuffle', models.BigIntegerField(default=1)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comparisons', to='evaluation.item')),
                ('matchup', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comparisons', to='evaluation.matchup')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField(help_text="1 for the judge's first pair, and so on.")),
                ('kind', models.CharField(choices=[('regular', 'Regular'), ('gold', 'Gold'), ('quiz', 'Quiz')], max_length=10)),
                ('swapped', models.BooleanField(help_text='Whether `b` is sentence 1.')),
                ('state', models.CharField(choices=[('open', 'Open'), ('answered', 'Answered'), ('lapsed', 'Passed over after its seat went to another judge')], default='open', max_length=10)),
                ('seat', models.PositiveIntegerField(blank=True, null=True)),
                ('revision', models.PositiveIntegerField(default=0, help_text='How often its answer was undone.')),
                ('correct', models.BooleanField(blank=True, help_text='For gold and quiz: the first answer.', null=True)),
                ('shown_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('expires_at', models.DateTimeField(blank=True, help_text='Set only while a seat is leased.', null=True)),
                ('comparison', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='evaluation.comparison')),
                ('gold', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='evaluation.gold')),
                ('item', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.item')),
                ('judge', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='evaluation.judge')),
            ],
        ),
        migrations.CreateModel(
            name='Judgement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField(default=0)),
                ('choice', models.CharField(choices=[('1', 'First'), ('2', 'Second'), ('tie', 'Tie')], help_text='1 and 2 are the order on screen.', max_length=3)),
                ('answered_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('seconds', models.FloatField()),
                ('undone_at', models.DateTimeField(blank=True, null=True)),
                ('assignment', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='judgements', to='evaluation.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Output',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField(blank=True, help_text='Exactly what judges see.')),
                ('details', models.JSONField(blank=True, default=dict, help_text="A generator's score, proof and time.")),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outputs', to='evaluation.item')),
            ],
        ),
        migrations.AddField(
            model_name='comparison',
            name='output_a',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.output'),
        ),
        migrations.AddField(
            model_name='comparison',
            name='output_b',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.output'),
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(max_length=80, unique=True)),
                ('title', models.CharField(max_length=200)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('running', 'Running'), ('paused', 'Paused'), ('closed', 'Closed')], default='draft', max_length=10)),
                ('config', models.JSONField(default=dict, help_text='The configuration, in the shape of study.toml.')),
                ('rules', models.JSONField(default=dict, help_text='What judges see and are held to, frozen at launch.')),
                ('token', models.CharField(default=evaluation.models.studies.new_token, max_length=32, unique=True)),
                ('simulated', models.BooleanField(default=False, help_text='Judged by scripts, not by people.')),
                ('extended', models.BooleanField(default=False, help_text='Judgements or systems were added after launch.')),
                ('signature', models.CharField(blank=True, help_text='Of what the sample was drawn from.', max_length=64)),
                ('busy_until', models.DateTimeField(blank=True, help_text='Set during an import or a launch.', null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('launched_at', models.DateTimeField(blank=True, null=True)),
                ('researchers', models.ManyToManyField(blank=True, related_name='shared_studies', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'studies',
            },
        ),
        migrations.AddField(
            model_name='matchup',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='matchups', to='evaluation.study'),
        ),
        migrations.AddField(
            model_name='judge',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='judges', to='evaluation.study'),
        ),
        migrations.AddField(
            model_name='item',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='evaluation.study'),
        ),
        migrations.AddField(
            model_name='gold',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gold', to='evaluation.study'),
        ),
        migrations.AddField(
            model_name='comparison',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comparisons', to='evaluation.study'),
        ),
        migrations.CreateModel(
            name='StudyEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.CharField(blank=True, help_text='A user name; empty for Regen itself.', max_length=150)),
                ('action', models.CharField(max_length=40)),
                ('detail', models.TextField(blank=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='evaluation.study')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='StudyFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('kind', models.CharField(default='text', help_text='text, model, corpus, treebank or trained', max_length=20)),
                ('file', models.FileField(max_length=255, upload_to=evaluation.models.studies.stored_path)),
                ('sha256', models.CharField(max_length=64)),
                ('size', models.BigIntegerField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='evaluation.study')),
            ],
        ),
        migrations.CreateModel(
            name='System',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('position', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('uploaded', 'Uploaded'), ('original', 'Original'), ('ordering', 'Ordering'), ('trees', 'Trees')], default='uploaded', max_length=20)),
                ('ready', models.BooleanField(default=True, help_text='False until it has all of its outputs.')),
                ('signature', models.CharField(blank=True, help_text='Of what its outputs are made from.', max_length=64)),
                ('warnings', models.JSONField(blank=True, default=list, help_text='From training or loading its model.')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='systems', to='evaluation.study')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.AddField(
            model_name='output',
            name='system',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outputs', to='evaluation.system'),
        ),
        migrations.AddField(
            model_name='matchup',
            name='a',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.system'),
        ),
        migrations.AddField(
            model_name='matchup',
            name='b',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='evaluation.system'),
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('prepare', "Train or check a system's model"), ('generate', 'Make a few outputs'), ('open', 'Open the new comparisons to judges')], max_length=20)),
                ('payload', models.JSONField(blank=True, default=dict)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='waiting', max_length=10)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('lease', models.CharField(blank=True, help_text="The holder's host, process and a nonce.", max_length=300)),
                ('lease_expires_at', models.DateTimeField(blank=True, null=True)),
                ('error', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='evaluation.study')),
                ('system', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='evaluation.system')),
            ],
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['item', 'judge'], name='sentences_met'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('state', 'open')), fields=['judge', 'number'], name='open_assignments'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('expires_at__isnull', False)), fields=['expires_at'], name='leases'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('judge', 'number'), name='one_assignment_a_number'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('comparison', 'judge'), name='nobody_sees_a_pair_twice'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('comparison', 'seat'), name='one_judge_a_seat'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('gold__isnull', False)), fields=('gold', 'judge'), name='nobody_sees_gold_twice'),
        ),
        migrations.AddConstraint(
            model_name='judgement',
            constraint=models.UniqueConstraint(fields=('assignment', 'revision'), name='one_answer_a_turn'),
        ),
        migrations.AddConstraint(
            model_name='judge',
            constraint=models.UniqueConstraint(fields=('study', 'pseudonym'), name='one_judge_a_pseudonym'),
        ),
        migrations.AddConstraint(
            model_name='judge',
            constraint=models.UniqueConstraint(condition=models.Q(('external_id', ''), _negated=True), fields=('study', 'external_id'), name='one_place_a_participant'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('study', 'key'), name='one_item_a_key'),
        ),
        migrations.AddIndex(
            model_name='gold',
            index=models.Index(fields=['study', 'answer'], name='gold_by_answer'),
        ),
        migrations.AddIndex(
            model_name='comparison',
            index=models.Index(condition=models.Q(('active', True), ('filled__lt', models.F('quota'))), fields=['study', 'filled', 'sweep', 'shuffle', 'id'], name='comparisons_with_free_seats'),
        ),
        migrations.AddConstraint(
            model_name='comparison',
            constraint=models.UniqueConstraint(fields=('matchup', 'item'), name='one_comparison_a_sentence'),
        ),
        migrations.AddConstraint(
            model_name='comparison',
            constraint=models.CheckConstraint(condition=models.Q(('filled__lte', models.F('quota'))), name='within_quota'),
        ),
        migrations.AddConstraint(
            model_name='studyfile',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='one_file_a_name'),
        ),
        migrations.AddConstraint(
            model_name='system',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='one_system_a_name'),
        ),
        migrations.AddConstraint(
            model_name='output',
            constraint=models.UniqueConstraint(fields=('system', 'item'), name='one_output_a_sentence'),
        ),
        migrations.AddConstraint(
            model_name='matchup',
            constraint=models.UniqueConstraint(fields=('a', 'b'), name='one_matchup_a_pair'),
        ),
    ]
