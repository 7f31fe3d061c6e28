import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0010_frozen_wording"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="files",
            field=models.JSONField(
                blank=True, default=dict, help_text="Stored paths, by name: uploads or an export."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="key",
            field=models.CharField(blank=True, help_text="No two unfinished jobs share one.", max_length=200),
        ),
        migrations.AddField(
            model_name="job",
            name="progress",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="job",
            name="result",
            field=models.TextField(blank=True, help_text="JSON, as text so that its keys keep their order."),
        ),
        migrations.AddField(
            model_name="job",
            name="user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("prepare", "Train or check a system's model"),
                    ("generate", "Make a few outputs"),
                    ("open", "Open the new tasks to judges"),
                    ("judge", "Ask a model judge"),
                    ("create", "Making the study"),
                    ("example", "Making the example"),
                    ("review", "Importing and checking"),
                    ("launch", "Launching"),
                    ("propose", "Adding a system"),
                    ("raise", "Adding judgements"),
                    ("withdraw", "Withdrawing a system"),
                    ("finish", "Finishing what was interrupted"),
                    ("delete", "Deleting"),
                    ("export", "Exporting"),
                    ("try", "Ordering the bag"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="evaluation.study",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="operation",
            field=models.CharField(
                blank=True,
                choices=[
                    ("create", "being created"),
                    ("import", "being imported"),
                    ("launch", "being launched"),
                    ("propose", "importing an added system"),
                    ("extend", "being extended"),
                    ("raise", "being given more judgements"),
                    ("withdraw", "removing a withdrawn system"),
                    ("delete", "being deleted"),
                ],
                help_text="Begun, and not yet finished.",
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("state__in", ["waiting", "running"]), models.Q(("key", ""), _negated=True)
                ),
                fields=("key",),
                name="one_unfinished_job_a_key",
            ),
        ),
    ]
