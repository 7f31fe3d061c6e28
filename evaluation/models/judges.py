"""Judges, the work handed to them and their answers."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from evaluation.models.outputs import Item
from evaluation.models.studies import Study, new_token
from evaluation.models.tasks import Comparison, Gold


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
    vouched = models.BooleanField(default=False, help_text="Reinstated, so gold no longer excludes them.")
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


class Kind(models.TextChoices):
    REGULAR = "regular"
    GOLD = "gold"
    QUIZ = "quiz"


class Assignment(models.Model):
    """One pair put to one judge, in one screen order.

    A regular assignment holds a `seat` of its comparison while its lease lasts and, once answered,
    for as long as its judge is in good standing.
    """

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        LAPSED = "lapsed", "Passed over after its seat went to another judge"

    Kind = Kind

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField(help_text="1 for the judge's first pair, and so on.")
    kind = models.CharField(max_length=10, choices=Kind)
    comparison = models.ForeignKey(
        Comparison, models.CASCADE, null=True, blank=True, related_name="assignments", db_index=False
    )
    item = models.ForeignKey(Item, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)
    gold = models.ForeignKey(
        Gold, models.CASCADE, null=True, blank=True, related_name="assignments", db_index=False
    )
    swapped = models.BooleanField(help_text="Whether `b` is sentence 1.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    seat = models.PositiveIntegerField(null=True, blank=True)
    revision = models.PositiveIntegerField(default=0, help_text="How often it was undone or tried again.")
    correct = models.BooleanField(
        null=True, blank=True, help_text="For gold and quiz: the answer that stands."
    )
    shown_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True, help_text="Set only while a seat is leased.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "number"], name="one_assignment_a_number"),
            models.UniqueConstraint(fields=["comparison", "judge"], name="nobody_sees_a_pair_twice"),
            models.UniqueConstraint(fields=["comparison", "seat"], name="one_judge_a_seat"),
            models.UniqueConstraint(
                fields=["gold", "judge"], condition=Q(gold__isnull=False), name="nobody_sees_gold_twice"
            ),
        ]
        indexes = [
            models.Index(fields=["item", "judge"], name="sentences_met"),
            models.Index(fields=["judge", "number"], condition=Q(state="open"), name="open_assignments"),
            models.Index(fields=["expires_at"], condition=Q(expires_at__isnull=False), name="leases"),
        ]


COUNTED = Q(
    undone_at=None,
    assignment__seat__isnull=False,
    assignment__judge__qualified=True,
    assignment__judge__excluded_reason="",
)


class JudgementQuerySet(models.QuerySet["Judgement"]):
    def of(self, study: Study) -> "JudgementQuerySet":
        return self.filter(assignment__judge__study=study)

    def counted(self) -> "JudgementQuerySet":
        """Return the answers that results rest on. Only regular assignments have seats."""
        return self.filter(COUNTED)


class Judgement(models.Model):
    """An answer as given. Undoing one stamps it and keeps it; whether it counts is derived."""

    class Choice(models.TextChoices):
        FIRST = "1"
        SECOND = "2"
        TIE = "tie"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgements", db_index=False)
    revision = models.PositiveIntegerField(default=0)
    choice = models.CharField(max_length=3, choices=Choice, help_text="1 and 2 are the order on screen.")
    answered_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField()
    undone_at = models.DateTimeField(null=True, blank=True)

    objects = JudgementQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "revision"], name="one_answer_a_turn")]
