import os

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evaluation.site.settings")
TRANSPORT_ALIASES["filesystem"] = "evaluation.site.broker:Transport"

app = Celery("regen", include=["evaluation.studies.jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
