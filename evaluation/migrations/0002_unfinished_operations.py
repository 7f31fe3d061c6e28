from typing import Any

from django.db import migrations, models


def propose_unopened_systems(apps: Any, schema_editor: Any) -> None:
    """Take out of each configuration the systems that were added after launch and have met no other yet."""
    for study in apps.get_model('evaluation', 'Study').objects.filter(extended=True):
        config = study.config
        added = study.events.filter(action='system added').values('detail')
        waiting = study.systems.filter(name__in=added).exclude(pk__in=study.matchups.values('b'))
        for system in waiting:
            system.status = 'proposed'
            system.options = next(each for each in config['systems'] if each['name'] == system.name)
            system.save()
            config['systems'].remove(system.options)
            config['pairs'] = [pair for pair in config['pairs'] if system.name not in pair]
            study.save(update_fields=['config'])


def mark_half_made_drafts(apps: Any, schema_editor: Any) -> None:
    """Mark the drafts that name a file which an interrupted creation never stored."""
    keys = ('file', 'source_file', 'tag_file', 'gold_file', 'lm', 'long_lm', 'treebank')
    for study in apps.get_model('evaluation', 'Study').objects.filter(state='draft'):
        config = study.config
        sections = [config['sentences'], config['screening'], *config['systems']]
        named = {section[key] for section in sections for key in keys if section.get(key)}
        named.update(name for section in sections for name in section.get('corpus', []))
        if named - set(study.files.values_list('name', flat=True)):
            study.operation = 'create'
            study.save(update_fields=['operation'])


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='study',
            name='busy_by',
            field=models.CharField(blank=True, help_text='The host and process that set it.', max_length=300),
        ),
        migrations.AddField(
            model_name='study',
            name='operation',
            field=models.CharField(blank=True, choices=[('create', 'being created'), ('import', 'being imported'), ('launch', 'being launched'), ('propose', 'importing an added system'), ('extend', 'being extended'), ('withdraw', 'removing a withdrawn system'), ('delete', 'being deleted')], help_text='Begun, and not yet finished.', max_length=10),
        ),
        migrations.AddField(
            model_name='system',
            name='options',
            field=models.JSONField(blank=True, default=dict, help_text='Its part of study.toml, while proposed.'),
        ),
        migrations.AddField(
            model_name='system',
            name='status',
            field=models.CharField(choices=[('compared', 'Compared'), ('proposed', 'Added after launch, and not yet sent to judges'), ('withdrawn', 'Withdrawn')], default='compared', max_length=10),
        ),
        migrations.RunPython(propose_unopened_systems, migrations.RunPython.noop),
        migrations.RunPython(mark_half_made_drafts, migrations.RunPython.noop),
    ]
