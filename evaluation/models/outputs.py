"""What is compared: each system's output for each sampled sentence."""

from django.db import models

from evaluation.models.studies import Study


class NotWithdrawn(models.Manager["System"]):
    def get_queryset(self) -> models.QuerySet["System"]:
        return super().get_queryset().exclude(status=System.Status.WITHDRAWN)


class System(models.Model):
    """`study.systems` leaves out withdrawn systems, which are kept only for the answers given on them."""

    class Status(models.TextChoices):
        COMPARED = "compared"
        PROPOSED = "proposed", "Added after launch, and not yet sent to judges"
        WITHDRAWN = "withdrawn"

    class Kind(models.TextChoices):
        UPLOADED = "uploaded"
        ORIGINAL = "original"
        ORDERING = "ordering"
        TREES = "trees"

    study = models.ForeignKey(Study, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=200)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.UPLOADED)
    ready = models.BooleanField(default=True, help_text="False until it has all of its outputs.")
    signature = models.CharField(max_length=64, blank=True, help_text="Of what its outputs are made from.")
    warnings = models.JSONField(default=list, blank=True, help_text="From training or loading its model.")
    status = models.CharField(max_length=10, choices=Status, default=Status.COMPARED)
    options = models.JSONField(default=dict, blank=True, help_text="Its part of study.toml, while proposed.")

    objects = NotWithdrawn()
    with_withdrawn = models.Manager()  # noqa: DJ012 - taken for a field

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_system_a_name")]

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """A sentence of the study's file. Those outside the sample are kept as a source of gold."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField()
    key = models.CharField(max_length=200, help_text="The user's id, or the line number.")
    sampled = models.BooleanField(default=True)
    text = models.TextField(blank=True, help_text="The well-formed original, if the study has originals.")
    source = models.TextField(blank=True, help_text="What the outputs were made from, such as a prompt.")
    tag = models.TextField(blank=True)
    document = models.TextField(blank=True, help_text="The id of the document that it is a part of, if any.")
    tree = models.TextField(blank=True, help_text="The sentence in CoNLL-U, if it came from a treebank.")
    words = models.TextField(blank=True, help_text="Its tokens, if judges are to order them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_item_a_key")]
        indexes = [models.Index(fields=["study", "document", "position"], name="items_of_a_document")]

    def __str__(self) -> str:
        return self.key


class Output(models.Model):
    system = models.ForeignKey(System, models.CASCADE, related_name="outputs")
    item = models.ForeignKey(Item, models.CASCADE, related_name="outputs")
    text = models.TextField(blank=True, help_text="Exactly what judges see.")
    details = models.JSONField(default=dict, blank=True, help_text="A generator's score, proof and time.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "item"], name="one_output_a_sentence")]


class Segment(models.Model):
    """A system's text for an item of a document, sampled or not, to be shown round the items beside it."""

    system = models.ForeignKey(System, models.CASCADE, related_name="segments", db_index=False)
    position = models.PositiveIntegerField(help_text="The item's.")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "position"], name="one_segment_a_position")]
