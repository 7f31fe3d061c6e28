"""Background work. Its state lives here, because a broker can lose or repeat a message."""

import json
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from evaluation.models.model_judges import ModelJudge
from evaluation.models.outputs import System
from evaluation.models.studies import Study


class LaunchJobs(models.Manager["Job"]):
    def get_queryset(self) -> models.QuerySet["Job"]:
        return super().get_queryset().filter(kind__in=[Job.Kind.PREPARE, Job.Kind.GENERATE, Job.Kind.OPEN])


class Job(models.Model):
    """`study.jobs` has only those that a launch waits for. One that a user asked for has a `key`."""

    class Kind(models.TextChoices):
        PREPARE = "prepare", "Train or check a system's model"
        GENERATE = "generate", "Make a few outputs"
        OPEN = "open", "Open the new tasks to judges"
        JUDGE = "judge", "Ask a model judge"
        CREATE = "create", "Making the study"
        EXAMPLE = "example", "Making the example"
        REVIEW = "review", "Importing and checking"
        LAUNCH = "launch", "Launching"
        PROPOSE = "propose", "Adding a system"
        RAISE = "raise", "Adding judgements"
        WITHDRAW = "withdraw", "Withdrawing a system"
        FINISH = "finish", "Finishing what was interrupted"
        DELETE = "delete", "Deleting"
        EXPORT = "export", "Exporting"
        TRY = "try", "Ordering the bag"

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.WAITING, State.RUNNING)
    #: These can go on for hours, so they never take up a whole worker.
    LONG = (Kind.PREPARE, Kind.GENERATE, Kind.JUDGE)
    #: These change nothing, and only the user who asked may see them.
    PRIVATE = (Kind.EXPORT, Kind.TRY)

    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="jobs")
    system = models.ForeignKey(System, models.CASCADE, null=True, blank=True, related_name="jobs")
    model_judge = models.ForeignKey(ModelJudge, models.CASCADE, null=True, blank=True, related_name="+")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    key = models.CharField(max_length=200, blank=True, help_text="No two unfinished jobs share one.")
    kind = models.CharField(max_length=20, choices=Kind)
    payload = models.JSONField(default=dict, blank=True)
    files = models.JSONField(
        default=dict, blank=True, help_text="Stored paths, by name: uploads or an export."
    )
    progress = models.JSONField(default=dict, blank=True)
    result = models.TextField(blank=True, help_text="JSON, as text so that its keys keep their order.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.CharField(max_length=300, blank=True, help_text="The holder's host, process and a nonce.")
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    for_launch = LaunchJobs()
    objects = models.Manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=Q(state__in=["waiting", "running"]) & ~Q(key=""),
                name="one_unfinished_job_a_key",
            )
        ]

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def is_resumed(self) -> bool:
        """Tell whether a job that is waiting, or was loaded as it was claimed, had been begun before."""
        return bool(self.progress)

    @property
    def outcome(self) -> dict[str, Any]:
        return json.loads(self.result or "{}")


class WorkerHeartbeat(models.Model):
    name = models.CharField(max_length=200, unique=True)
    seen_at = models.DateTimeField()
