import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("podium_competitions", "0012_events")]

    operations = [
        migrations.CreateModel(
            name="Highlight",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_pinned", models.BooleanField(default=False, verbose_name="pinned")),
                ("submission", models.OneToOneField("podium_competitions.submission", models.CASCADE, related_name="+")),
            ],
        ),
    ]
