"""The fields of a screen's form: where each stands, what it holds, and what is wrong with it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from regen_core.questions import Form, Question, Questionnaire


class Field(NamedTuple):
    """`place` is the output that it asks about, if one. `sent` is None until it is sent or prefilled."""

    question: Question
    name: str
    place: int | None
    sent: Sequence[str] | None
    problem: str | None


def fields_of(
    asked: Questionnaire, sent: Form | None, problems: Mapping[str, str], prefilled: Form
) -> list[Field]:
    fields = []
    for question in asked.questions:
        places = {f"{question.key}-{place + 1}": place for place in range(asked.size)}
        if question.per_output and asked.size == 1:
            places[question.key] = 0
        for name in question.field_names(asked.size):
            held = prefilled.get(name) if sent is None else sent.get(name, ())
            fields.append(Field(question, name, places.get(name), held, problems.get(name)))
    return fields


def takes_one_press(asked: Questionnaire) -> bool:
    """Say whether all that the screen asks is one choice, so that choosing can also send it."""
    question = asked.primary
    if len(asked.questions) > 1 or len(question.field_names(asked.size)) > 1:
        return False
    return "enum" in question.field_schema(asked.size) and not getattr(question, "is_slider", False)
