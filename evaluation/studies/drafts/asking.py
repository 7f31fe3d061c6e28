"""Writing a questionnaire into a configuration, in the short form where that will do."""

from collections.abc import Sequence
from typing import Any

from evaluation.config.options import ShortQuestion
from regen_core.questions import Display, Question
from regen_core.questions.preference import WORDING, Preference


def set_questions(data: dict[str, Any], questions: Sequence[Question], display: Display) -> None:
    """Replace what a configuration asks and how it is shown. One with [[questions]] keeps that form."""
    if not data.get("questions") and (short := _short_form(questions)):
        own = display.model_dump(include=set(ShortQuestion.model_fields))
        data["question"] = short | own
        data["display"] = display.model_dump(mode="json", exclude=set(own))
    else:
        data["questions"] = [question.model_dump(mode="json") for question in questions]
        data["question"], data["display"] = {}, display.model_dump(mode="json")


def _short_form(questions: Sequence[Question]) -> dict[str, Any] | None:
    first, *others = questions
    if others or not isinstance(first, Preference):
        return None
    usual = Preference(key=first.key, preset=first.preset)
    implied = {key for key in WORDING if getattr(first, key) == getattr(usual, key)}
    short = first.model_dump(include=set(ShortQuestion.model_fields), exclude=implied)
    return short if ShortQuestion(**short).preference == first else None
