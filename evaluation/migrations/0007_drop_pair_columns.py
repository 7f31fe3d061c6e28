"""Any question about any number of outputs, step 3 of 3: drop the columns for pairs, and constrain."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0006_fill_general_tasks'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='assignment',
            name='swapped',
        ),
        migrations.RemoveField(
            model_name='gold',
            name='answer',
        ),
        migrations.RemoveField(
            model_name='gold',
            name='text_a',
        ),
        migrations.RemoveField(
            model_name='gold',
            name='text_b',
        ),
        migrations.RemoveField(
            model_name='judgement',
            name='choice',
        ),
        migrations.RemoveField(
            model_name='lineup',
            name='a',
        ),
        migrations.RemoveField(
            model_name='lineup',
            name='b',
        ),
        migrations.RemoveField(
            model_name='task',
            name='first_swapped',
        ),
        migrations.RemoveField(
            model_name='task',
            name='output_a',
        ),
        migrations.RemoveField(
            model_name='task',
            name='output_b',
        ),
        migrations.AlterField(
            model_name='assignment',
            name='number',
            field=models.PositiveIntegerField(help_text="1 for the judge's first screen, and so on."),
        ),
        migrations.AlterField(
            model_name='assignment',
            name='order',
            field=models.CharField(blank=True, help_text='For each place, an index into the lineup.', max_length=7),
        ),
        migrations.AlterField(
            model_name='gold',
            name='contents',
            field=models.JSONField(default=list, help_text='The texts.'),
        ),
        migrations.AlterField(
            model_name='gold',
            name='expected',
            field=models.JSONField(default=dict, help_text='By question key, for the texts in this order.'),
        ),
        migrations.AlterField(
            model_name='gold',
            name='names',
            field=models.JSONField(default=list, help_text='What exports call the texts, in place of systems.'),
        ),
        migrations.AlterField(
            model_name='job',
            name='kind',
            field=models.CharField(choices=[('prepare', "Train or check a system's model"), ('generate', 'Make a few outputs'), ('open', 'Open the new tasks to judges')], max_length=20),
        ),
        migrations.AlterField(
            model_name='judge',
            name='reinstated',
            field=models.BooleanField(default=False, help_text='By an admin, so gold no longer excludes them.'),
        ),
        migrations.AlterField(
            model_name='judgement',
            name='values',
            field=models.JSONField(default=dict, help_text='By question key, in screen order.'),
        ),
        migrations.AlterField(
            model_name='lineup',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lineups', to='evaluation.study'),
        ),
        migrations.AlterField(
            model_name='task',
            name='active',
            field=models.BooleanField(default=True, help_text='False once its lineup is settled.'),
        ),
        migrations.AlterField(
            model_name='task',
            name='item',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='evaluation.item'),
        ),
        migrations.AlterField(
            model_name='task',
            name='lineup',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='evaluation.lineup'),
        ),
        migrations.AlterField(
            model_name='task',
            name='rotation',
            field=models.PositiveSmallIntegerField(default=0, help_text='Which of the screen orders seat 0 has.'),
        ),
        migrations.AlterField(
            model_name='task',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='evaluation.study'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('active', True), ('filled__lt', models.F('quota'))), fields=['study', 'filled', 'sweep', 'shuffle', 'id'], name='tasks_with_free_seats'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(fields=('lineup', 'item'), name='one_task_an_item'),
        ),
    ]
