"""The sections of a configuration that say where its items and each system's outputs come from."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from evaluation.config import limits
from evaluation.config.mistakes import Mistake, suggest
from regen_core.questions import Section

Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS, pattern=r"^[^\x00-\x1f]*$"
    ),
]
FileName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Solver = Literal["exact", "tsp", "concorde", "lkh", "nearest"]

DEFAULT_ORDER = 3


class Texts(Section):
    """Where texts are read from: a file with one a line, or a column of a table."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: FileName | None = None
    column: str | None = None
    id_column: str | None = Field(None, description='By default a column called id, if any; "" for none')
    system_column: str | None = Field(None, description="In a long table, the column of system names")
    system_value: str | None = Field(None, description="Keeps the rows with this name; by default its own")
    sheet: str | None = None
    header: bool | None = Field(None, description="False if the table's first row is data")
    aligned: bool | None = Field(None, description="True if the rows are in line, whatever the checks find")


class Sentences(Texts):
    source_file: FileName | None = None
    source_column: str | None = None
    tag_file: FileName | None = None
    tag_column: str | None = None
    document_file: FileName | None = None
    document_column: str | None = Field(
        None, description='By default one such as doc_id, if any; "" for none'
    )
    tokenised: bool = False
    sample: int | None = Field(None, ge=1)
    min_words: int | None = Field(None, ge=0)
    max_words: int | None = Field(None, ge=1)
    leave_out: list[str] = Field([], description="Ids or line numbers to take out of the sample")

    @model_validator(mode="after")
    def has_a_range(self) -> Self:
        if self.min_words and self.max_words and self.min_words > self.max_words:
            raise Mistake("min_words is above max_words.", "Swap them.", "min_words")
        for key in ("column", "source_column", "tag_column", "document_column"):
            if getattr(self, key) and not (self.file or getattr(self, key.replace("column", "file"))):
                raise Mistake(f"{key} is set, but no file is.", "Name the table in `file`.", key)
        return self


class SystemConfig(Texts):
    name: Name
    original: bool | None = None
    lm: FileName | None = None
    corpus: list[FileName] | None = Field(None, min_length=1)
    order: int | None = Field(None, ge=2, le=6, description="Of the model trained on `corpus`; 3 by default")
    solver: Solver | None = None
    time_limit: float | None = Field(None, gt=0, le=3600, description="Seconds a sentence")
    chop: int | None = Field(None, ge=5, description="Orders pieces of at most this many words separately")
    long_words: int | None = Field(None, ge=1, description="A piece is long past this; 18 by default")
    long_solver: Solver | None = Field(None, description="For long pieces")
    long_lm: FileName | None = Field(None, description="The model that long pieces back off to")
    long_order: int | None = Field(None, ge=2, le=6, description="Or the order of one trained on `corpus`")
    neural: str | None = Field(None, max_length=193, description="A causal language model that joins in")
    neural_budget: int | None = Field(None, ge=1, le=10_000, description="Tokens that it reads for each word")
    treebank: FileName | None = None
    model: str | None = Field(None, description="Of the tree realiser; best by default")
    tags: Literal["upos", "xpos"] | None = Field(None, description="By default XPOS, if there are any")
    beam: int | None = Field(None, ge=0, le=100_000)

    @field_validator("corpus", mode="before")
    @classmethod
    def may_be_one_file(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("model")
    @classmethod
    def is_a_tree_model(cls, name: str | None) -> str | None:
        if name is not None:
            from regen_core.trees import MODELS  # NumPy is slow to import.

            if name not in MODELS:
                raise Mistake(f"There is no tree model “{name}”.", suggest(name, MODELS))
        return name

    @field_validator("neural")
    @classmethod
    def is_no_path(cls, name: str | None) -> str | None:
        if name is not None:
            from regen_core.ordering.neural.loading import HUB_NAME  # NumPy is slow to import.

            if not HUB_NAME.fullmatch(name):
                mend = "Give its name on the Hugging Face hub, or that of its folder in REGEN_NEURAL_MODELS."
                raise Mistake(f"“{name}” is not the name of a neural model.", mend)
        return name

    @model_validator(mode="after")
    def has_one_origin(self) -> Self:
        origins = [key for key in _OPTIONS if getattr(self, key)]
        if len(origins) != 1:
            found = f"both {origins[0]} and {origins[1]}" if origins else "no outputs"
            mend = "Give it one of: file, lm, corpus, treebank, original = true."
            raise Mistake(f"The system “{self.name}” has {found}.", mend, "name")
        for key in sorted(set().union(*_OPTIONS.values()) - _OPTIONS[origins[0]]):
            if getattr(self, key) is not None:
                raise Mistake(f"{key} does nothing for a system with {origins[0]}.", "Remove it.", key)
        return self

    @model_validator(mode="after")
    def search_is_consistent(self) -> Self:
        if self.long_lm and self.long_order:
            raise Mistake("Both long_lm and long_order are set.", "Keep one of them.", "long_order")
        if self.long_words and not (self.long_solver or self.long_lm or self.long_order):
            mend = "Add long_solver, long_lm or long_order, or remove it."
            raise Mistake("long_words does nothing by itself.", mend, "long_words")
        if self.neural_budget and not self.neural:
            raise Mistake(
                "neural_budget does nothing by itself.", "Add neural, or remove it.", "neural_budget"
            )
        if self.beam == 0 and not self.treebank:
            raise Mistake("A beam of 0 is for tree systems.", 'Use solver = "exact".', "beam")
        return self

    @property
    def kind(self) -> str:
        if self.lm or self.corpus:
            return "ordering"
        return "trees" if self.treebank else "original" if self.original else "uploaded"

    @property
    def is_generated(self) -> bool:
        return self.kind in ("ordering", "trees")

    def file_names(self) -> list[str]:
        return list(self.file_kinds())

    def file_kinds(self) -> dict[str, str]:
        named = [(self.file, "text"), (self.lm, "model"), (self.treebank, "treebank")]
        named += [*((name, "corpus") for name in self.corpus or []), (self.long_lm, "model")]
        return {name: kind for name, kind in named if name}


_SEARCH = {
    "solver",
    "time_limit",
    "beam",
    "chop",
    "long_words",
    "long_solver",
    "long_lm",
    "neural",
    "neural_budget",
}
_OPTIONS: dict[str, set[str]] = {
    "file": set(Texts.model_fields) - {"file"},
    "original": set(),
    "lm": _SEARCH,
    "corpus": {*_SEARCH, "order", "long_order"},
    "treebank": {"model", "tags", "beam"},
}
