from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0011_requested_jobs")]

    operations = [
        migrations.AddField(
            model_name="item",
            name="words",
            field=models.TextField(blank=True, help_text="Its tokens, if judges are to order them."),
        ),
    ]
