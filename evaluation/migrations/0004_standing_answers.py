from typing import Any

from django.db import migrations, models
from django.db.models import F


def ungrade_undone_gold(apps: Any, schema_editor: Any) -> None:
    """Take out of each judge's counts the gold that they had undone and not yet answered again."""
    Assignment, Judge = apps.get_model('evaluation', 'Assignment'), apps.get_model('evaluation', 'Judge')
    undone = Assignment.objects.filter(kind='gold', state='open', correct__isnull=False)
    for judge, correct in undone.values_list('judge', 'correct'):
        Judge.objects.filter(pk=judge).update(
            gold_answers=F('gold_answers') - 1, gold_misses=F('gold_misses') - int(not correct)
        )
    undone.update(correct=None)


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0003_ledger'),
    ]

    operations = [
        migrations.AlterField(
            model_name='assignment',
            name='correct',
            field=models.BooleanField(blank=True, help_text='For gold and quiz: the answer that stands.', null=True),
        ),
        migrations.AlterField(
            model_name='assignment',
            name='revision',
            field=models.PositiveIntegerField(default=0, help_text='How often it was undone or tried again.'),
        ),
        migrations.AlterField(
            model_name='judge',
            name='ending',
            field=models.CharField(blank=True, choices=[('complete', 'Finished'), ('no_work', 'No work was left'), ('closed', 'The study closed or paused'), ('no_consent', 'Did not consent'), ('screened_out', 'Did not meet the intake criteria'), ('failed_quiz', 'Failed the quiz'), ('failed_gold', 'Failed the gold checks'), ('removed', 'Excluded by an admin')], max_length=20),
        ),
        migrations.RunPython(ungrade_undone_gold, migrations.RunPython.noop),
    ]
