"""The work that a study has for judges."""

from django.db import models
from django.db.models import F, Q

from evaluation.models.outputs import Item, System
from evaluation.models.studies import Study


class LineupQuerySet(models.QuerySet["Lineup"]):
    def with_systems(self) -> "LineupQuerySet":
        return self.prefetch_related("members__system")


class ComparedLineups(models.Manager.from_queryset(LineupQuerySet)):  # type: ignore[misc]
    """Makes `study.lineups` leave out those of proposed and withdrawn systems."""

    def get_queryset(self) -> LineupQuerySet:
        hidden = (System.Status.PROPOSED, System.Status.WITHDRAWN)
        return super().get_queryset().exclude(members__system__status__in=hidden)


class Lineup(models.Model):
    """The systems that share a screen."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="lineups")
    identical = models.PositiveIntegerField(default=0, help_text="Sentences not shown, being the same.")
    settled_at = models.DateTimeField(null=True, blank=True, help_text="When optional stopping ended it.")
    settlement = models.JSONField(default=dict, blank=True, help_text="The evidence that settled it.")

    objects = ComparedLineups()
    with_hidden = LineupQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return " against ".join(self.names)

    @property
    def systems(self) -> list[System]:
        return [member.system for member in self.members.all()]

    @property
    def names(self) -> list[str]:
        return [system.name for system in self.systems]


class Member(models.Model):
    """A system's place in a lineup, which follows the order in which the study lists them."""

    lineup = models.ForeignKey(Lineup, models.CASCADE, related_name="members", db_index=False)
    position = models.PositiveSmallIntegerField()
    system = models.ForeignKey(System, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["lineup", "position"], name="one_system_a_position")]


class Task(models.Model):
    """A lineup's outputs for one item, with `quota` seats for judges.

    Seats take the screen orders in turn, so a full task is balanced by construction.
    Work goes out in the order (filled, sweep, shuffle).
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks")
    lineup = models.ForeignKey(Lineup, models.CASCADE, related_name="tasks")
    item = models.ForeignKey(Item, models.CASCADE, related_name="tasks")
    quota = models.PositiveIntegerField()
    filled = models.PositiveIntegerField(default=0, help_text="Seats that are leased or answered.")
    active = models.BooleanField(default=True, help_text="False once its lineup is settled.")
    rotation = models.PositiveSmallIntegerField(default=0, help_text="Which of the screen orders seat 0 has.")
    sweep = models.PositiveIntegerField(default=0)
    shuffle = models.BigIntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["lineup", "item"], name="one_task_an_item"),
            models.CheckConstraint(condition=Q(filled__lte=F("quota")), name="within_quota"),
        ]
        indexes = [
            models.Index(
                fields=["study", "filled", "sweep", "shuffle", "id"],
                condition=Q(active=True, filled__lt=F("quota")),
                name="tasks_with_free_seats",
            )
        ]


class Gold(models.Model):
    """A screen whose answer is known, used in the quiz and as a hidden check."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="gold")
    key = models.CharField(max_length=200, help_text="The sentence's id, or the row of the uploaded gold.")
    automatic = models.BooleanField(default=True)
    source = models.TextField(blank=True)
    contents = models.JSONField(default=list, help_text="The texts.")
    names = models.JSONField(default=list, help_text="What exports call the texts, in place of systems.")
    expected = models.JSONField(default=dict, help_text="By question key, for the texts in this order.")
    reason = models.TextField(blank=True, help_text="Shown to a judge who misses it in the quiz.")

    class Meta:
        verbose_name_plural = "gold"
