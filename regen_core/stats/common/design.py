"""What a study knows and its table of judgements does not."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from regen_core.errors import InputError

__all__ = ["Criterion", "Design", "OrderedBag", "OrderedBags", "Stopping"]

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Stopping:
    """Marks a study in which a settled pair stops taking judges."""

    judges: Sequence[str] = ()
    """The judges who have finished, in the order in which they did."""
    aim: Literal["best", "top", "order"] | None = None
    """What the pairs were chosen to find, if anything."""
    top: int | None = None
    """How many systems that is: 1 for the best, and None for the whole order."""

    def __post_init__(self) -> None:
        if self.aim and not (self.top is None if self.aim == "order" else (self.top or 0) >= 1):
            mend = "Give the number of systems sought, or none for the whole order."
            raise InputError(f"The aim is “{self.aim}”, but top is {self.top}.", mend)


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """What the analysis needs to know of one question."""

    key: str
    kind: Literal["preference", "rating", "ranking", "label"] = "rating"
    text: str = ""
    scale: tuple[float, float] | None = None
    """The lowest and highest rating, or grade of a preference."""
    lower_is_better: bool = False
    """For a rating such as a count of errors. In a ranking the lowest always wins."""
    labels: Sequence[str] = ()
    """The options of a label question, in the order in which to list them."""


@dataclass(frozen=True)
class OrderedBag:
    """One item's words as they were, as each judge ordered them, and as each system did."""

    item: str
    original: str
    people: Mapping[str, str]
    outputs: Mapping[str, str]
    document: str = ""


@dataclass(frozen=True, kw_only=True)
class OrderedBags:
    """A question of word order, with the sentences that count. Every bag has the same systems."""

    key: str
    text: str = ""
    language: str = ""
    bags: Sequence[OrderedBag] = ()


def tests_a_pair(questions: Sequence[Criterion]) -> int:
    """Count the most tests that these questions make of one pair of systems."""
    return sum(len(each.labels) or 1 for each in questions) or 1


@dataclass(frozen=True, kw_only=True)
class Design:
    """Everything is optional: `Design()` suits a bare file of judgements."""

    systems: Sequence[str] = ()
    """In the study's order. Systems found only in the judgements follow, by name."""
    pairs: Sequence[tuple[str, str]] | None = None
    """The pairs to list even before anyone has judged them. By default, all pairs of `systems`."""
    identical: Sequence[tuple[str, str, int]] = ()
    """Two systems, and the number of sentences not shown because both gave the same text."""
    sampled_items: int = 0
    """The number of items that the study set out to judge."""
    identical_items: int = 0
    """Those on which every pair of systems gave the same text, so that they were never shown."""
    expected_order: Sequence[str] = ()
    """Worst first, and only if it was declared before launch."""
    questions: Sequence[Criterion] = ()
    """The primary one first. Questions found only in the answers follow, by key."""
    model_judges: Sequence[str] = ()
    """The judges who are models. Their answers are set beside the people's, and never among them."""
    independent: bool = False
    """Rows that name no judge, or no item, are declared to share it with no other row."""
    item_noun: str = "sentence"
    """What the results call an item, in the singular."""
    alpha: float = 0.05
    status: Literal["finished", "running", "paused", "draft", "closed_early"] = "finished"
    extended: bool = False
    """Judgements or systems were added after launch."""
    simulated: bool = False
    stopping: Stopping | None = None
    screening: str = ""
    """The exclusion rule in a few characters, for the signature."""
    gold: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """For each judge, the gold questions answered correctly and the number asked."""
    item_lengths: Mapping[str, int] = field(default_factory=dict)
    """Words in each sentence. Without it, the lengths of the texts shown are used."""
    item_tags: Mapping[str, str] = field(default_factory=dict)
    bleu: Mapping[str, float] = field(default_factory=dict)
    """Corpus BLEU of each system."""
    bleu_signature: str = ""
    sentence_bleu: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """System -> item -> sentence BLEU."""
    word_order: OrderedBags | None = None
    """Where judges ordered words. Their sentences are neither choices nor scores, so no table holds them."""

    def __post_init__(self) -> None:
        if not 0 < self.alpha < 1:
            raise InputError(f"The significance level is {self.alpha}.", "Give a value between 0 and 1.")
        for label, names in (
            ("systems", self.systems),
            ("expected order", self.expected_order),
            ("questions", [criterion.key for criterion in self.questions]),
        ):
            if len(set(names)) < len(names):
                raise InputError(f"A name is repeated in the {label}.", "List each once.")

    @property
    def aim(self) -> str | None:
        return self.stopping.aim if self.stopping else None

    def to_dict(self) -> dict[str, Any]:
        """Return plain data for JSON, with a format version; `from_dict` reads it back."""
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Design":
        from pydantic import TypeAdapter, ValidationError

        if data.get("format") != FORMAT:
            raise InputError(
                f"The design is in format {data.get('format')!r}, and this version reads format {FORMAT}.",
                "Upgrade Regen.",
            )
        try:
            return TypeAdapter(cls).validate_python(dict(data))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise InputError(
                f"The design is damaged at {place!r}: {problem['msg']}.", "Export the archive again."
            ) from None
