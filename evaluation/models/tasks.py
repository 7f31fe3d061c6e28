"""The questions that judges are asked."""

from django.db import models
from django.db.models import F, Q

from evaluation.models.outputs import Item, Output, System
from evaluation.models.studies import Study


class BetweenCompared(models.Manager["Matchup"]):
    """Makes `study.matchups` leave out those of proposed and withdrawn systems."""

    def get_queryset(self) -> models.QuerySet["Matchup"]:
        compared = System.Status.COMPARED
        return super().get_queryset().filter(a__status=compared, b__status=compared)


class Matchup(models.Model):
    """A pair of systems; `a` is the one listed first."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="matchups")
    a = models.ForeignKey(System, models.CASCADE, related_name="+")
    b = models.ForeignKey(System, models.CASCADE, related_name="+")
    identical = models.PositiveIntegerField(default=0, help_text="Sentences not shown, being the same.")
    settled_at = models.DateTimeField(null=True, blank=True, help_text="When optional stopping ended it.")
    settlement = models.JSONField(default=dict, blank=True, help_text="The evidence that settled it.")

    objects = BetweenCompared()
    with_hidden = models.Manager["Matchup"]()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["a", "b"], name="one_matchup_a_pair")]

    def __str__(self) -> str:
        return f"{self.a} against {self.b}"


class Comparison(models.Model):
    """Two outputs for one sentence, with `quota` seats for judges.

    Seats alternate between the two screen orders, so a full comparison is balanced by construction.
    Work goes out in the order (filled, sweep, shuffle).
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="comparisons")
    matchup = models.ForeignKey(Matchup, models.CASCADE, related_name="comparisons")
    item = models.ForeignKey(Item, models.CASCADE, related_name="comparisons")
    output_a = models.ForeignKey(Output, models.CASCADE, related_name="+")
    output_b = models.ForeignKey(Output, models.CASCADE, related_name="+")
    quota = models.PositiveIntegerField()
    filled = models.PositiveIntegerField(default=0, help_text="Seats that are leased or answered.")
    active = models.BooleanField(default=True, help_text="False once its pair of systems is settled.")
    first_swapped = models.BooleanField(default=False, help_text="Whether seat 0 shows `b` first.")
    sweep = models.PositiveIntegerField(default=0)
    shuffle = models.BigIntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["matchup", "item"], name="one_comparison_a_sentence"),
            models.CheckConstraint(condition=Q(filled__lte=F("quota")), name="within_quota"),
        ]
        indexes = [
            models.Index(
                fields=["study", "filled", "sweep", "shuffle", "id"],
                condition=Q(active=True, filled__lt=F("quota")),
                name="comparisons_with_free_seats",
            )
        ]


class Gold(models.Model):
    """A pair whose answer is known, used in the quiz and as a hidden check."""

    class Answer(models.TextChoices):
        A = "a"
        B = "b"
        TIE = "tie"

    study = models.ForeignKey(Study, models.CASCADE, related_name="gold")
    key = models.CharField(max_length=200, help_text="The sentence's id, or the row of the uploaded gold.")
    automatic = models.BooleanField(default=True)
    source = models.TextField(blank=True)
    text_a = models.TextField()
    text_b = models.TextField()
    answer = models.CharField(max_length=3, choices=Answer)
    reason = models.TextField(blank=True, help_text="Shown to a judge who misses it in the quiz.")

    class Meta:
        verbose_name_plural = "gold"
        indexes = [models.Index(fields=["study", "answer"], name="gold_by_answer")]

    @property
    def names(self) -> tuple[str, str]:
        """Return what exports call the two texts, in place of system names."""
        if not self.automatic:
            return "gold a", "gold b"
        return "original", "original" if self.answer == self.Answer.TIE else "scrambled"
