"""Any question about any number of outputs, step 1 of 3: rename the tables and add the general columns.

The steps are separate because PostgreSQL refuses to alter a table after changing its rows in one transaction.
"""

import django.db.models.deletion
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE
UNIQUE = {"nobody_sees_a_pair_twice": ("task", "judge"), "one_judge_a_seat": ("task", "seat")}


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0004_standing_answers")]

    operations = [
        migrations.RemoveConstraint("matchup", "one_matchup_a_pair"),
        migrations.RemoveConstraint("comparison", "one_comparison_a_sentence"),
        migrations.RemoveIndex("comparison", "comparisons_with_free_seats"),
        migrations.RemoveIndex("gold", "gold_by_answer"),
        migrations.RenameModel("Matchup", "Lineup"),
        migrations.RenameModel("Comparison", "Task"),
        migrations.RenameField("task", "matchup", "lineup"),
        # SQLite would copy the table four more times to drop and add these. PostgreSQL's follow the renamed
        # column, and SQLite's come back with the copy that adds `order` below.
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.RemoveConstraint("assignment", name) for name in UNIQUE]
        ),
        migrations.RenameField("assignment", "comparison", "task"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AddConstraint("assignment", models.UniqueConstraint(fields=fields, name=name))
                for name, fields in UNIQUE.items()
            ]
        ),
        migrations.RenameField("assignment", "kind", "purpose"),
        migrations.RenameField("judge", "vouched", "reinstated"),
        migrations.CreateModel(
            "Member",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                ("lineup", models.ForeignKey("evaluation.lineup", CASCADE, related_name="members", db_index=False)),
                ("system", models.ForeignKey("evaluation.system", CASCADE, related_name="+")),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint(fields=("lineup", "position"), name="one_system_a_position")],
            },
        ),
        migrations.AddField("task", "rotation", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("assignment", "order", models.CharField(max_length=7, blank=True, default="01"), preserve_default=False),
        migrations.AddField("judgement", "values", models.JSONField(default=dict)),
        migrations.AddField("gold", "contents", models.JSONField(default=list)),
        migrations.AddField("gold", "names", models.JSONField(default=list)),
        migrations.AddField("gold", "expected", models.JSONField(default=dict)),
    ]
