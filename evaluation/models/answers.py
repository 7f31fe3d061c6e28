"""The work handed to judges, their answers, and which of those count."""

from django.db import connection, models
from django.db.models import Case, Count, F, Max, Min, Q, Value, When
from django.utils import timezone

from evaluation.models.judges import Judge
from evaluation.models.outputs import Item
from evaluation.models.studies import Study
from evaluation.models.tasks import Gold, Task


class Purpose(models.TextChoices):
    REGULAR = "regular"
    GOLD = "gold"
    QUIZ = "quiz"


class Assignment(models.Model):
    """One task or gold question put to one judge, in one screen order.

    A regular assignment holds a `seat` of its task while its lease lasts and, once answered,
    for as long as its judge is in good standing.
    """

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        LAPSED = "lapsed", "Passed over after its seat went to another judge"

    Purpose = Purpose

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField(help_text="1 for the judge's first screen, and so on.")
    purpose = models.CharField(max_length=10, choices=Purpose)
    task = models.ForeignKey(
        Task, models.CASCADE, null=True, blank=True, related_name="assignments", db_index=False
    )
    item = models.ForeignKey(Item, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)
    gold = models.ForeignKey(
        Gold, models.CASCADE, null=True, blank=True, related_name="assignments", db_index=False
    )
    order = models.CharField(max_length=7, blank=True, help_text="For each place, an index into the lineup.")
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
            models.UniqueConstraint(fields=["task", "judge"], name="nobody_sees_a_pair_twice"),
            models.UniqueConstraint(fields=["task", "seat"], name="one_judge_a_seat"),
            models.UniqueConstraint(
                fields=["gold", "judge"], condition=Q(gold__isnull=False), name="nobody_sees_gold_twice"
            ),
        ]
        indexes = [
            models.Index(fields=["item", "judge"], name="sentences_met"),
            models.Index(fields=["judge", "number"], condition=Q(state="open"), name="open_assignments"),
            models.Index(fields=["expires_at"], condition=Q(expires_at__isnull=False), name="leases"),
        ]


#: What an answer needs in order to count, with the reason that exports give for the first thing it lacks.
REQUIREMENTS = [
    (Q(undone_at=None), Value("undone")),
    (Q(assignment__judge__excluded_reason=""), F("assignment__judge__excluded_reason")),
    (Q(assignment__purpose=Purpose.REGULAR), Value("")),
    (Q(assignment__judge__qualified=True), Value("unqualified")),
    (Q(assignment__seat__isnull=False), Value("surplus")),
]
COUNTED = Q(*(requirement for requirement, _ in REQUIREMENTS))
#: Reading rows in the order they were stored is about this many times quicker than finding each by an index.
SCAN_GAIN = 10


class JudgementQuerySet(models.QuerySet["Judgement"]):
    def of(self, study: Study) -> "JudgementQuerySet":
        """Return the study's answers to the screens that have been handed out so far."""
        handed_out = Assignment.objects.filter(judge__study=study)
        first, last, count = handed_out.aggregate(first=Min("id"), last=Max("id"), count=Count("*")).values()
        if not count:
            return self.none()
        so_far = self.filter(assignment__id__range=(first, last))
        if connection.vendor != "sqlite" or last - first > SCAN_GAIN * count:
            return so_far.filter(assignment__judge__study=study)
        # SQLite would go judge by judge, leaping about the file. The sum hides that index from its planner.
        return so_far.alias(study=F("assignment__judge__study") + 0).filter(study=study.pk)

    def counted(self) -> "JudgementQuerySet":
        """Return the answers that results rest on."""
        return self.filter(COUNTED)

    def with_exclusions(self) -> "JudgementQuerySet":
        """Add the `exclusion` that keeps each answer from counting. Gold needs none."""
        reasons = [When(~requirement, then=reason) for requirement, reason in REQUIREMENTS]
        return self.annotate(exclusion=Case(*reasons, default=Value(""), output_field=models.TextField()))


class Judgement(models.Model):
    """An answer as given. Undoing one stamps it and keeps it; whether it counts is derived."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgements", db_index=False)
    revision = models.PositiveIntegerField(default=0)
    values = models.JSONField(default=dict, help_text="By question key, in screen order.")
    answered_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField()
    undone_at = models.DateTimeField(null=True, blank=True)

    objects = JudgementQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "revision"], name="one_answer_a_turn")]
