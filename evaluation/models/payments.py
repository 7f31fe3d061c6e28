"""Prolific participants, and the batches in which they were listed for payment."""

from django.db import models
from django.utils import timezone

from evaluation.models.studies import Study


class Participant(models.Model):
    """Someone who arrived from Prolific. Their judge, if any, has `prolific_id` as its `external_id`.

    The row outlives the judge, so that erasure neither loses a debt nor lets one person be paid twice.
    """

    class Decision(models.TextChoices):
        AUTOMATIC = "", "As Regen works it out"
        APPROVE = "approve", "Approve in full"
        NOTHING = "nothing", "List nothing more: paid another way, or not a participant"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    prolific_id = models.CharField(max_length=200, blank=True, help_text="Empty once erased and paid.")
    digest = models.CharField(max_length=64, help_text="Of the id: recognises someone who was erased.")
    arrived_at = models.DateTimeField(null=True, blank=True, help_text="Empty if older than the ledger.")
    door_ending = models.CharField(max_length=20, blank=True, help_text="Whose code they got unadmitted.")
    endings = models.JSONField(default=list, blank=True, help_text="Whose codes they got as a judge.")
    decision = models.CharField(max_length=10, choices=Decision, blank=True)
    erased_at = models.DateTimeField(null=True, blank=True)
    erased_work = models.JSONField(default=dict, blank=True, help_text="What pay needs of an erased judge.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_row_a_participant")]


class PaymentBatch(models.Model):
    """A list for one of Prolific's bulk boxes. Its participants go on no other unless it is withdrawn."""

    class Kind(models.TextChoices):
        APPROVAL = "approval", "Approvals"
        BONUS = "bonus", "Bonuses and part payments"
        SCREEN_OUT = "screen_out", "Screen-outs"

    class State(models.TextChoices):
        LISTED = "listed"
        PAID = "paid"
        WITHDRAWN = "withdrawn"

    study = models.ForeignKey(Study, models.CASCADE, related_name="payment_batches")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.LISTED)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_batch_a_number")]


class Payment(models.Model):
    """One line of a batch."""

    batch = models.ForeignKey(PaymentBatch, models.CASCADE, related_name="payments")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="payments")
    cents = models.BigIntegerField(default=0, help_text="Hundredths of the currency; 0 except in a bonus.")
    for_time = models.BooleanField(default=False, help_text="Pays for time, in place of the reward.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "participant"], name="one_line_a_batch")]
