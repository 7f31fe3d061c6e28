"""The people who judge a study."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from evaluation.models.studies import Study, new_token


class Judge(models.Model):
    class Stage(models.TextChoices):
        INSTRUCTIONS = "instructions"
        CONSENT = "consent"
        INTAKE = "intake"
        FEEDBACK = "feedback"
        JUDGING = "judging"

    class Ending(models.TextChoices):
        COMPLETE = "complete", "Finished"
        NO_WORK = "no_work", "No work was left"
        CLOSED = "closed", "The study closed or paused"
        NO_CONSENT = "no_consent", "Did not consent"
        SCREENED_OUT = "screened_out", "Did not meet the intake criteria"
        FAILED_QUIZ = "failed_quiz", "Failed the quiz"
        FAILED_GOLD = "failed_gold", "Failed the gold checks"
        REMOVED = "removed", "Excluded by an admin"

    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    pseudonym = models.CharField(max_length=40)
    external_id = models.CharField(max_length=200, blank=True, help_text="A Prolific id or invitee's label.")
    entry = models.JSONField(default=dict, blank=True, help_text="Prolific's other entry parameters.")
    intake = models.JSONField(default=dict, blank=True, help_text="Answers to the intake questions.")
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.INSTRUCTIONS)
    ending = models.CharField(max_length=20, choices=Ending, blank=True)
    qualified = models.BooleanField(default=False, help_text="Passed the quiz, or enough gold questions.")
    excluded_reason = models.TextField(blank=True)
    reinstated = models.BooleanField(default=False, help_text="By an admin, so gold no longer excludes them.")
    seed = models.BigIntegerField(default=0, help_text="Fixes where this judge's gold falls, and its sides.")
    handed = models.PositiveIntegerField(default=0, help_text="Assignments so far, of every kind.")
    last_answered = models.PositiveIntegerField(default=0, help_text="The assignment to undo; 0 for none.")
    regular_answers = models.PositiveIntegerField(default=0)
    quiz_answers = models.PositiveIntegerField(default=0)
    quiz_misses = models.PositiveIntegerField(default=0)
    gold_answers = models.PositiveIntegerField(default=0)
    gold_misses = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True, blank=True, help_text="Empty for an unused invitation.")
    consented_at = models.DateTimeField(null=True, blank=True)
    last_seen_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "pseudonym"], name="one_judge_a_pseudonym"),
            models.UniqueConstraint(
                fields=["study", "external_id"], condition=~Q(external_id=""), name="one_place_a_participant"
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def path(self) -> str:
        return reverse("judge", args=[self.token])
