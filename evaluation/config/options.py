"""The sections of a study's configuration that govern judging."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from evaluation.config.mistakes import Mistake
from regen_core.questions import Display, Section, Wording
from regen_core.questions.display import LANGUAGE
from regen_core.questions.preference import Preference, Preset

EndingName = Literal[
    "complete", "no_work", "closed", "no_consent", "screened_out", "failed_quiz", "failed_gold", "removed"
]
CompletionCode = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class ShortQuestion(Section):
    """[question]: one preference, and how its texts are shown. Wording left out comes from the preset."""

    preset: Preset = "fluency"
    text: Wording | None = None
    noun: Wording | None = None
    first: Wording | None = None
    second: Wording | None = None
    tie: Wording | None = None
    ties: bool = True
    show_source: bool = False
    mark_differences: bool = False
    language: str = Field("", pattern=LANGUAGE)
    instructions: str = ""

    @property
    def preference(self) -> Preference:
        return Preference(key="choice", **self.model_dump(exclude=set(Display.model_fields)))

    @property
    def display(self) -> Display:
        return Display(**self.model_dump(include=set(Display.model_fields)))


class IntakeQuestion(Section):
    """Free text, or one of `options`. With `accept`, any other option ends the judge's visit."""

    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")
    text: Wording
    options: list[Wording] = []
    accept: list[Wording] = []
    required: bool = True

    @property
    def needs_answer(self) -> bool:
        return self.required or bool(self.accept)

    @model_validator(mode="after")
    def accepts_only_options(self) -> Self:
        if unknown := [answer for answer in self.accept if answer not in self.options]:
            raise ValueError(f"accept lists {unknown[0]!r}, which is not among the options; add it there")
        return self


class Screening(Section):
    consent: str = ""
    intake: list[IntakeQuestion] = []
    quiz: int = Field(5, ge=0, le=50, description="Questions with two tries each, whose misses are explained")
    quiz_pass: int | None = Field(None, ge=0, description="Right answers needed; by default 75%")
    gold_rate: float = Field(0.2, ge=0, le=1, description="Hidden gold questions for each regular pair")
    gold_misses: int | None = Field(None, ge=0, description="Misses allowed; by default, a sequential test")
    gold_to_count: int = Field(3, ge=0, description="Without a quiz: right gold answers before any count")
    gold_file: str | None = Field(None, description="A table of text_1, text_2, answer, reason and source")
    automatic_gold: bool | None = Field(None, description="By default, on unless there is a gold_file")
    fast_seconds: float = Field(1.5, ge=0, description="A judge whose median time is lower is flagged")

    @property
    def makes_gold(self) -> bool:
        wanted = not self.gold_file if self.automatic_gold is None else self.automatic_gold
        return wanted and bool(self.quiz or self.gold_rate)

    @model_validator(mode="after")
    def is_consistent(self) -> Self:
        if self.quiz_pass is not None and self.quiz_pass > self.quiz:
            raise ValueError(
                f"quiz_pass is {self.quiz_pass}, but the quiz has {self.quiz} questions; lower it"
            )
        if len({question.name for question in self.intake}) < len(self.intake):
            raise ValueError("two intake questions have the same name; rename one")
        return self


class Recruiting(Section):
    mode: Literal["open", "invitation", "prolific"] = "open"
    lease_minutes: float = Field(10, gt=0, le=10_080, description="How long a pair waits for its judge")
    completion_codes: dict[EndingName, CompletionCode] = Field({}, description="Made at launch if left out")
    bonus_per_pair: float = Field(0, ge=0, description="For Prolific's bonus list")
    seconds_per_pair: float = Field(10, gt=0, description="For estimates of time and cost")
    hourly_pay: float = Field(12, ge=0, description="For estimates of cost, and part payments")
    exclude_writers_of: list[str] = Field([], description="Studies of word order whose judges are kept out")


class OptionalStopping(Section):
    """Optional stopping: a pair of systems takes no more judges once the evidence settles it."""

    enabled: bool = False
    alpha: float = Field(0.05, gt=0, lt=1)
    aim: Literal["best", "top", "order"] | None = Field(None, description="Hands out only the pairs it needs")
    top: int | None = Field(None, ge=1, description='How many systems the aim "top" seeks')

    @model_validator(mode="before")
    @classmethod
    def stops_for_an_aim(cls, given: Any) -> Any:
        """Take `top` to mean that aim, and an aim to mean stopping. With stopping off there is no aim."""
        if not isinstance(given, dict):
            return given
        given = {"aim": "top"} | given if given.get("top") is not None else given
        return {"enabled": True} | given if given.get("aim") else given

    @model_validator(mode="after")
    def top_suits_the_aim(self) -> Self:
        if self.aim == "top" and self.top is None:
            raise Mistake("The aim “top” needs a number of systems.", "Give it, as in top = 3.", "top")
        if self.aim != "top" and self.top is not None:
            raise Mistake("Only the aim “top” takes a number of systems.", "Remove it.", "top")
        return self

    @property
    def has_aim(self) -> bool:
        return self.enabled and self.aim is not None

    @property
    def sought(self) -> int | None:
        """Return how many systems the aim seeks, or None for their whole order."""
        return 1 if self.aim == "best" else self.top
