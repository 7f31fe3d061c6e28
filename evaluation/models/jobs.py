"""Background work. Its state lives here, because a broker can lose or repeat a message."""

from django.db import models
from django.utils import timezone

from evaluation.models.model_judges import ModelJudge
from evaluation.models.outputs import System
from evaluation.models.studies import Study


class LaunchJobs(models.Manager["Job"]):
    def get_queryset(self) -> models.QuerySet["Job"]:
        return super().get_queryset().filter(model_judge=None)


class Job(models.Model):
    """`study.jobs` leaves out those of model judges, which no launch waits for, cancels or retries."""

    class Kind(models.TextChoices):
        PREPARE = "prepare", "Train or check a system's model"
        GENERATE = "generate", "Make a few outputs"
        OPEN = "open", "Open the new tasks to judges"
        JUDGE = "judge", "Ask a model judge"

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    system = models.ForeignKey(System, models.CASCADE, null=True, blank=True, related_name="jobs")
    model_judge = models.ForeignKey(ModelJudge, models.CASCADE, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    payload = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.CharField(max_length=300, blank=True, help_text="The holder's host, process and a nonce.")
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    for_launch = LaunchJobs()
    objects = models.Manager()


class WorkerHeartbeat(models.Model):
    name = models.CharField(max_length=200, unique=True)
    seen_at = models.DateTimeField()
