import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0009_documents")]

    operations = [
        migrations.CreateModel(
            name="FrozenWording",
            fields=[
                ("study", models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name="+", serialize=False, to="evaluation.study")),
                ("catalogue", models.JSONField()),
            ],
        ),
    ]
