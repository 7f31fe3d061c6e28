"""The one validated configuration behind study.toml, the browser and the API."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evaluation.config import limits
from evaluation.config.mistakes import ConfigError, Mistake, check_values, describe_error, suggest
from evaluation.config.model_judges import ModelJudgeConfig
from evaluation.config.options import OptionalStopping, Recruiting, Screening, ShortQuestion
from evaluation.config.systems import Name, Sentences, SystemConfig
from evaluation.config.wording import check_wording
from regen_core.errors import InputError
from regen_core.languages import Catalogue
from regen_core.languages.loading import catalogue_for
from regen_core.questions import AnyQuestion, Display, Questionnaire, Section
from regen_core.questions.blocks import balanced_rounds
from regen_core.questions.preference import Preference
from regen_core.questions.spans import Spans
from regen_core.questions.text import Text
from regen_core.questions.word_order import WordOrder

# These would be taken for pages under /studies/.
RESERVED_SLUGS = ("new", "import")


class StudyConfig(Section):
    """A draft may still lack systems; `require_complete` says whether a study can be made of it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Literal[1] = Field(1, description="Of this format")
    slug: str
    title: str = Field("", max_length=limits.NAME_CHARACTERS)
    seed: int = Field(1, ge=0, lt=2**63)
    judgements_per_pair: int = Field(5, ge=1, le=10_000)
    pairs_per_judge: Annotated[int, Field(ge=1, le=1_000_000)] | Literal["all"] = Field(
        50, description='By default "all" for invited judges'
    )
    identical: Literal["skip", "show"] = "skip"
    expected_order: list[Name] = Field([], description="Worst first; makes the one-sided tests planned ones")
    baseline: Name | None = Field(None, description="Compares each other system with this one only")
    pairs: list[tuple[Name, Name]] = Field([], description="Compares these pairs only")
    panel: list[Name] = Field([], max_length=limits.PANEL, description="Each gets a link, and judges all")
    items_for_people: int | None = Field(None, ge=1, description="People judge only this many items")
    sentences: Sentences = Sentences()
    systems: list[SystemConfig] = Field([], max_length=limits.SYSTEMS)
    question: ShortQuestion = ShortQuestion()
    questions: list[AnyQuestion] = Field([], max_length=limits.QUESTIONS, description="The first is primary")
    display: Display = Field(Display(), validate_default=True)
    wording: dict[str, Any] = Field({}, description="Replaces strings of judges' pages")
    screening: Screening = Screening()
    recruiting: Recruiting = Recruiting()
    stopping: OptionalStopping = OptionalStopping()
    model_judges: list[ModelJudgeConfig] = Field([], max_length=limits.MODEL_JUDGES)

    @field_validator("seed", "judgements_per_pair", "pairs_per_judge", mode="before")
    @classmethod
    def is_no_flag(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise Mistake(f"{str(value).lower()} is not a number.", "Give a whole number.")
        return value

    @field_validator("pairs_per_judge", mode="wrap")
    @classmethod
    def is_a_cap(cls, value: Any, validate: Callable[[Any], Any]) -> Any:
        try:
            return validate(value)
        except ValidationError:
            mend = 'Give a whole number from 1 to 1,000,000, or "all".'
            raise Mistake(f"pairs_per_judge cannot be {repr(value)[:60]}.", mend) from None

    @field_validator("question")
    @classmethod
    def shows_the_source_for_adequacy(cls, question: ShortQuestion) -> ShortQuestion:
        implied = question.preset == "adequacy" and "show_source" not in question.model_fields_set
        return question.model_copy(update={"show_source": True}) if implied else question

    @field_validator("display")
    @classmethod
    def shows_the_source_too(cls, display: Display, checked: ValidationInfo) -> Display:
        presets = [getattr(question, "preset", None) for question in checked.data.get("questions", [])]
        implied = "adequacy" in presets and "show_source" not in display.model_fields_set
        return display.model_copy(update={"show_source": True}) if implied else display

    @field_validator("slug")
    @classmethod
    def fits_in_a_link(cls, slug: str) -> str:
        if not (slug.isascii() and slug.replace("-", "").replace("_", "").isalnum() and len(slug) <= 80):
            raise Mistake(f"“{slug}” cannot be a slug.", "Use up to 80 letters, digits, - and _.")
        if slug in RESERVED_SLUGS:
            raise Mistake(f"The slug “{slug}” is the name of a page.", "Choose another.")
        return slug

    @model_validator(mode="before")
    @classmethod
    def suits_a_panel(cls, given: Any) -> Any:
        """Give a panel its own defaults: everyone is invited, judges everything, and is trusted."""
        if not (isinstance(given, dict) and given.get("panel") and isinstance(given["panel"], list)):
            return given
        given = {"judgements_per_pair": len(given["panel"]), "pairs_per_judge": "all"} | given
        if isinstance(recruiting := given.get("recruiting", {}), dict):
            given["recruiting"] = {"mode": "invitation"} | recruiting
        screening = given.get("screening", {})
        if isinstance(screening, dict) and not (
            screening.get("gold_file") or screening.get("automatic_gold")
        ):
            given["screening"] = {"quiz": 0, "gold_rate": 0} | screening
        return given

    @model_validator(mode="after")
    def panel_judges_everything(self) -> Self:
        if not self.panel:
            return self
        if len({" ".join(name.casefold().split()) for name in self.panel}) < len(self.panel):
            raise Mistake("The panel names someone twice.", "Give each person their own name.", "panel")
        conflicts = {
            ("recruiting", "mode"): self.recruiting.mode != "invitation",
            ("pairs_per_judge",): self.pairs_per_judge != "all",
            ("judgements_per_pair",): self.judgements_per_pair < len(self.panel),
            ("stopping", "enabled"): self.stopping.enabled,
        }
        if place := next((place for place in conflicts if conflicts[place]), None):
            cause = (
                f"Each member of a panel is invited and judges everything, but {'.'.join(place)} says not."
            )
            raise Mistake(cause, "Remove it, or the panel.", *place)
        return self

    @model_validator(mode="after")
    def names_agree(self) -> Self:
        names = self.names
        _require_distinct(names, "systems", "name")
        _require_distinct([judge.name for judge in self.model_judges], "model_judges", "name")
        _require_distinct([question.key for question in self.questions], "questions", "key")
        mentions = {
            "expected_order": self.expected_order,
            "baseline": [self.baseline] if self.baseline else [],
            "pairs": [name for pair in self.pairs for name in pair],
        }
        for key, mentioned in mentions.items():
            for name in mentioned:
                if name not in names:
                    raise Mistake(f"{key} names “{name}”, which is not a system.", suggest(name, names), key)
        if len(set(self.expected_order)) < len(self.expected_order):
            raise Mistake("expected_order names a system twice.", "List each once.", "expected_order")
        if self.baseline and self.pairs:
            raise Mistake("Both baseline and pairs are set.", "Keep one of them.", "pairs")
        if any(a == b for a, b in self.pairs):
            raise Mistake("A pair has the same system on both sides.", "Change one side.", "pairs")
        return self

    @property
    def names(self) -> list[str]:
        return [system.name for system in self.systems]

    @model_validator(mode="after")
    def suits_word_order(self) -> Self:
        """Refuse what has no meaning where judges see a bag of words, and no outputs."""
        if not any(isinstance(question, WordOrder) for question in self.questions):
            return self
        for at, question in enumerate(self.questions):
            if not (
                isinstance(question, Text) and not question.post_edit if at else question.kind == "word_order"
            ):
                cause = "Judges who order words see no outputs, so only a comment can be asked, after that."
                raise Mistake(cause, "Remove this question, or the word order.", "questions", at, "text")
        unused: dict[tuple[str, ...], object] = {
            ("display", "outputs"): self.display.outputs,
            ("display", "format"): self.display.format != "text",
            ("display", "mark_differences"): self.display.mark_differences,
            ("stopping", "aim"): self.stopping.has_aim,
            ("stopping", "enabled"): self.stopping.enabled,
            **{(key,): getattr(self, key) for key in ("baseline", "pairs", "expected_order", "model_judges")},
        }
        if place := next((place for place in unused if unused[place]), None):
            cause = f"{place[-1]} is for judging outputs, but these judges order words and see none."
            raise Mistake(
                cause, "Remove it. It suits the blind study of their sentences, afterwards.", *place
            )
        return self

    @model_validator(mode="after")
    def questions_agree(self) -> Self:
        if self.questions and self.question.preference != ShortQuestion().preference:
            raise Mistake("Both [question] and [[questions]] ask something.", "Keep one of them.", "question")
        asked = self.questionnaire
        if asked.primary.is_optional:
            cause = "The first question is the primary one, so it cannot be an optional comment."
            raise Mistake(cause, "Put another question first, or set required = true.", "questions", 0)
        for question in asked.questions:
            if asked.size not in question.sizes and not asked.orders_words:
                cause = f"A {question.kind} cannot be asked of {asked.size} output{'s' * (asked.size > 1)}."
                mend = f"Set outputs = {question.sizes[0]}, or leave it out."
                raise Mistake(cause, mend, "display", "outputs")
        marking = [at for at, question in enumerate(asked.questions) if isinstance(question, Spans)]
        if marking and asked.display.format != "text":
            cause = f"Errors are marked in plain text, but the format is {asked.display.format}."
            raise Mistake(cause, 'Set format = "text", or ask another kind of question.', "display", "format")
        if marking[1:]:
            cause = "Two questions would have judges mark the same text."
            raise Mistake(cause, "Keep one, and give it categories.", "questions", marking[1])
        for key in ("baseline", "pairs"):
            if getattr(self, key) and asked.size != 2:
                cause = f"{key} chooses pairs of systems, but a screen shows {asked.size}."
                raise Mistake(cause, "Remove it, or set outputs = 2 under [display].", key)
        if self.stopping.enabled and not isinstance(asked.primary, Preference):
            cause = f"Optional stopping tests a preference, but the first question is a {asked.primary.kind}."
            raise Mistake(cause, "Turn it off, or put a preference first.", "stopping", "enabled")
        if self.stopping.has_aim and (self.baseline or self.pairs):
            cause = "An aim chooses among all pairs of systems, but only some are to meet."
            raise Mistake(cause, "Let every pair meet, or do without the aim.", "stopping", "aim")
        return self

    @property
    def questionnaire(self) -> Questionnaire:
        """Return what a screen asks. [question] is the short form of one question and part of [display]."""
        questions = self.questions or [self.question.preference]
        display = self.question.display.model_copy(update=self.display.model_dump(exclude_defaults=True))
        usual = max(question.usual_size(len(self.systems)) for question in questions)
        size = display.outputs or min(usual, *(question.sizes[-1] for question in questions))
        return Questionnaire(questions=questions, display=display, size=size)

    @model_validator(mode="after")
    def wording_fits(self) -> Self:
        check_wording(self.display.judge_language, self.wording)
        return self

    @property
    def catalogue(self) -> Catalogue:
        """Return the wording that judges would see if the study were launched now."""
        return catalogue_for(self.display.judge_language, self.wording)

    @property
    def skips_identical(self) -> bool:
        """Say whether a screen of identical outputs is left out. That would bias a mean of ratings."""
        asked = self.questionnaire
        return self.identical == "skip" and asked.size > 1 and all(each.compares for each in asked.questions)

    @property
    def screens_per_item(self) -> int:
        size = self.questionnaire.size
        if size == 2:
            return len(self.system_pairs())
        return math.ceil(len(self.systems) / size) if size else 1

    def rounds(self) -> list[list[tuple[str, ...]]]:
        """Return the lineups of each round, with their systems as listed. Items take the rounds in turn."""
        size, names = self.questionnaire.size, self.names
        if size <= 2 or size >= len(names):
            return [list(self.system_pairs() if size == 2 else combinations(names, size))]
        rounds = balanced_rounds(len(names), size)
        return [[tuple(names[index] for index in block) for block in blocks] for blocks in rounds]

    def lineups(self) -> list[tuple[str, ...]]:
        """Return the lineups of the first round, in which every system that is compared appears."""
        return self.rounds()[0]

    def require_complete(self) -> None:
        if self.questionnaire.orders_words and not self.sentences.file:
            raise InputError("Judges are to order words, but there are no sentences.", "Give a file of them.")
        if not self.systems and self.questionnaire.size == 1:
            raise InputError("A study needs at least one system.", "Add one.")
        if len(self.systems) < min(self.questionnaire.size, 2):
            mend = "Add another." if self.systems else "Add their outputs."
            raise InputError("A study compares at least two systems.", mend)
        if len(self.systems) < (size := self.questionnaire.size):
            cause = f"A screen is to show {size} outputs, but there are {len(self.systems)} systems."
            raise ConfigError.at("outputs", cause, "Lower outputs under [display], or add a system.")
        self.require_room_below_top()

    def require_room_below_top(self) -> None:
        if self.stopping.has_aim and (top := self.stopping.top or 0) >= len(self.systems):
            cause = f"The aim is the top {top}, but there are only {len(self.systems)} systems."
            raise ConfigError.at("top", cause, "Aim at fewer, or add a system.")

    def system(self, name: str) -> SystemConfig:
        return self.systems[self.names.index(name)]

    def system_pairs(self) -> list[tuple[str, str]]:
        """List the pairs of systems to compare, each with the one listed first in front."""
        chosen = {frozenset(pair) for pair in self.pairs}
        return [
            pair
            for pair in combinations(self.names, 2)
            if (not chosen or frozenset(pair) in chosen) and self.baseline in (None, *pair)
        ]

    def file_kinds(self) -> dict[str, str]:
        """Return every file that the configuration names, with what it is used as."""
        sentences = self.sentences
        texts = (sentences.file, sentences.source_file, sentences.tag_file, sentences.document_file)
        kinds = {name: "text" for name in (*texts, self.screening.gold_file) if name}
        kinds |= {name: "text" for question in self.questions for name in question.file_names()}
        for system in self.systems:
            kinds |= system.file_kinds()
        return kinds

    def with_file_names(self, rename: Callable[[str], str]) -> "StudyConfig":
        data = self.to_dict()
        for section in (data["sentences"], data["screening"], *data["systems"], *data.get("questions", ())):
            for key in section:
                if section[key] and (key.endswith("file") or key in ("lm", "long_lm", "treebank")):
                    section[key] = rename(section[key])
            if "corpus" in section:
                section["corpus"] = [rename(name) for name in section["corpus"]]
        return parse_config(data)

    def to_dict(self) -> dict[str, Any]:
        """Spell out the configuration, so that a later version's defaults cannot change the study."""
        unused = {
            "panel": not self.panel,
            "wording": not self.wording,
            "model_judges": not self.model_judges,
            "question": self.questions and self.question == ShortQuestion(),
            "questions": not self.questions,
            "display": not self.questions and self.display == Display(),
        }
        return self.model_dump(mode="json", exclude_none=True, exclude={key for key in unused if unused[key]})


def _require_distinct(names: list[str], section: str, key: str) -> None:
    for index, name in enumerate(names):
        if name.casefold() in map(str.casefold, names[:index]):
            cause = f"Two {section.replace('_', ' ')} are called “{name}”."
            raise Mistake(cause, "Rename one.", section, index, key)


def parse_config(data: Any, *, file: str | None = None, toml: str = "") -> StudyConfig:
    """Validate a configuration. Given the `toml` that it came from, an error names its line."""
    check_values(data, file, toml)
    try:
        config = StudyConfig.model_validate(data)
    except ValidationError as error:
        raise describe_error(error, StudyConfig, file, toml) from None
    if config.stopping.has_aim and "judgements_per_pair" not in config.model_fields_set:
        config = config.model_copy(update={"judgements_per_pair": 1})  # The test uses each item once.
    if "seconds_per_pair" not in config.recruiting.model_fields_set:
        usual = config.recruiting.model_copy(update={"seconds_per_pair": config.questionnaire.usual_seconds})
        config = config.model_copy(update={"recruiting": usual})
    # Pairs are chosen when a judge finishes, so with an aim even invited judges need short sessions.
    uncapped = config.recruiting.mode == "invitation" and not config.stopping.has_aim
    if uncapped and "pairs_per_judge" not in config.model_fields_set:
        return config.model_copy(update={"pairs_per_judge": "all"})
    if config.stopping.enabled and "pairs_per_judge" not in config.model_fields_set:
        from regen_core.stats.preference.sequential import session_length  # SciPy is slow to import.

        # A judge's batch is the unit of the sequential test, so short batches settle a pair sooner.
        length = session_length(len(config.system_pairs()), config.stopping.sought)
        return config.model_copy(update={"pairs_per_judge": length})
    return config
