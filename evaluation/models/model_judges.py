"""Models as judges. Their answers have a table of their own, so they can take no seat and reach no result."""

from django.db import models
from django.utils import timezone

from evaluation.models.studies import Study
from evaluation.models.tasks import Gold, Task


class ModelJudge(models.Model):
    class Kind(models.TextChoices):
        ENDPOINT = "endpoint", "Called by Regen"
        VOTES = "votes", "Uploaded votes"
        SCORES = "scores", "Uploaded scores"

    study = models.ForeignKey(Study, models.CASCADE, related_name="model_judges")
    name = models.CharField(max_length=60)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.ENDPOINT)
    settings = models.JSONField(default=dict, help_text="Its part of study.toml, or what its file was.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_model_judge_a_name")]

    def __str__(self) -> str:
        return self.name


class ModelAnswer(models.Model):
    """What came of putting one task or gold question to a model, in one screen order."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        REFUSED = "refused", "The model declined"
        UNREADABLE = "unreadable", "The reply does not answer the questions"
        REJECTED = "rejected", "The server would not take the prompt"

    judge = models.ForeignKey(ModelJudge, models.CASCADE, related_name="answers", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="model_answers")
    gold = models.ForeignKey(Gold, models.CASCADE, null=True, blank=True, related_name="model_answers")
    order = models.CharField(max_length=7, blank=True, help_text="For each place, an index into the lineup.")
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.ANSWERED)
    values = models.JSONField(default=dict, blank=True, help_text="By question key, in screen order.")
    correct = models.BooleanField(null=True, blank=True, help_text="For gold.")
    problem = models.TextField(blank=True, help_text="Why there is no answer.")
    request = models.JSONField(default=dict, blank=True, help_text="The prompt and settings, as sent.")
    reply = models.TextField(blank=True, help_text="As received.")
    tokens = models.PositiveIntegerField(default=0)
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "task", "order"], name="one_model_answer_a_task"),
            models.UniqueConstraint(fields=["judge", "gold", "order"], name="one_model_answer_a_gold"),
        ]
