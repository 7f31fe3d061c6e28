"""A study, the files that it was made from, and the log of what was done to it."""

import logging
import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

logger = logging.getLogger(__name__)


def new_token() -> str:
    """Return an unguessable part of a link. Hexadecimal, so that it can never spell a system's name."""
    return secrets.token_hex(16)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        CLOSED = "closed"

    class Operation(models.TextChoices):
        """Work that takes more than one transaction. The label completes "The study is ..."."""

        CREATE = "create", "being created"
        IMPORT = "import", "being imported"
        LAUNCH = "launch", "being launched"
        PROPOSE = "propose", "importing an added system"
        EXTEND = "extend", "being extended"
        RAISE = "raise", "being given more judgements"
        WITHDRAW = "withdraw", "removing a withdrawn system"
        DELETE = "delete", "being deleted"

    slug = models.SlugField(max_length=80, unique=True)
    title = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    config = models.JSONField(default=dict, help_text="The configuration, in the shape of study.toml.")
    rules = models.JSONField(default=dict, help_text="What judges see and are held to, frozen at launch.")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    simulated = models.BooleanField(default=False, help_text="Judged by scripts, not by people.")
    extended = models.BooleanField(default=False, help_text="Judgements or systems were added after launch.")
    researchers = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="shared_studies")
    signature = models.CharField(max_length=64, blank=True, help_text="Of what the sample was drawn from.")
    busy_until = models.DateTimeField(null=True, blank=True, help_text="Set during an import or a launch.")
    busy_by = models.CharField(max_length=300, blank=True, help_text="The host and process that set it.")
    operation = models.CharField(
        max_length=10, choices=Operation, blank=True, help_text="Begun, and not yet finished."
    )
    created_at = models.DateTimeField(default=timezone.now)
    launched_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.slug

    @property
    def judge_path(self) -> str:
        return reverse("judge-entry", args=[self.token])

    @property
    def is_whole(self) -> bool:
        """Return whether the study can be read. One that is half made or half deleted cannot."""
        return self.operation not in (self.Operation.CREATE, self.Operation.DELETE)

    def log(self, action: str, detail: str = "", actor: Any = None) -> "StudyEvent":
        logger.info("%s: %s (%s)", self.slug, action, actor or "Regen")
        return self.events.create(action=action, detail=detail, actor=str(actor or ""))


class FrozenWording(models.Model):
    """Every string of a study's pages for judges, as it was at launch."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    catalogue = models.JSONField()


def stored_path(stored: "StudyFile", filename: str) -> str:
    # The user's file name never becomes part of a path.
    return f"studies/{stored_prefix(stored.study)}{new_token()}"


def stored_prefix(study: Study) -> str:
    """Return what starts the paths of a study's files, so that those left by a crash can be found."""
    return f"{study.pk}-{study.created_at.timestamp():.0f}-"


class StudyFile(models.Model):
    """A file that the configuration refers to by `name`. Clones share the stored bytes."""

    TRAINED = "trained"

    study = models.ForeignKey(Study, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    kind = models.CharField(
        max_length=20, default="text", help_text="text, model, corpus, treebank or trained"
    )
    file = models.FileField(upload_to=stored_path, max_length=255)
    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_file_a_name")]

    def __str__(self) -> str:
        return self.name


class StudyEvent(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=150, blank=True, help_text="A user name; empty for Regen itself.")
    action = models.CharField(max_length=40)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
