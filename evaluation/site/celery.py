import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evaluation.site.settings")

app = Celery("regen", include=["evaluation.generation.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
