"""All that one screen asks. Its methods apply each question's own, and work on values by question key."""

from collections.abc import Container, Sequence
from random import Random
from typing import Any, Self

from regen_core.questions.base import READING_SECONDS, Form, Question, Section, Unanswered
from regen_core.questions.display import Display
from regen_core.questions.kinds import AnyQuestion

Values = dict[str, Any]
MOST_GUESSES = 100


class Questionnaire(Section):
    """`size` is the number of outputs on a screen. The first question is the primary one."""

    questions: list[AnyQuestion]
    display: Display
    size: int

    @property
    def primary(self) -> Question:
        return self.questions[0]

    @property
    def noun(self) -> str:
        return self.display.noun or self.primary.usual_noun

    @property
    def item_noun(self) -> str:
        """Return what the study calls an item, in the singular, as it stands in mid-sentence."""
        return self.display.item_noun or ("sentence" if self.primary.usual_noun == "Sentence" else "item")

    @property
    def usual_seconds(self) -> float:
        """Return a guess at the time that a screen of single sentences takes."""
        return READING_SECONDS * self.size + sum(each.usual_seconds(self.size) for each in self.questions)

    @property
    def instructions(self) -> str:
        return self.display.instructions or self.primary.usual_instructions

    @property
    def reads_texts(self) -> bool:
        return any(question.reads_texts for question in self.questions)

    @property
    def orders_words(self) -> bool:
        """Say whether a screen shows a bag of words, and no outputs."""
        return not self.size

    @property
    def makes_gold(self) -> bool:
        """Say whether gold can be made automatically."""
        return self.orders_words or self.primary.plants_errors or bool(self.expect(0, 1))

    def about(self, texts: Sequence[str]) -> Self:
        """Return the questionnaire as it is asked of these outputs, which are in screen order."""
        return self.model_copy(update={"questions": [each.about(texts) for each in self.questions]})

    def parse(self, form: Form) -> Values:
        """Return the form's answers, or raise `Unanswered` with all that is wrong."""
        values: Values = {}
        problems: dict[str, str] = {}
        for question in self.questions:
            try:
                values[question.key] = question.parse(form, self.size)
            except Unanswered as error:
                problems |= error.problems
        if problems:
            raise Unanswered(problems)
        return values

    def fill(self, values: Values) -> dict[str, list[str]]:
        """Return the form that gives these answers."""
        forms = [question.fill(values[question.key], self.size) for question in self.questions]
        return {name: sent for form in forms for name, sent in form.items()}

    def graded(self, expected: Values) -> list[Question]:
        return [question for question in self.questions if question.key in expected]

    def expect(self, sound: int | None, ruined: int | None) -> Values:
        """Return what automatic gold expects. Ruining a text says nothing sure of a secondary criterion."""
        expected = self.primary.expect(sound, ruined, self.size)
        return {} if expected is None else {self.primary.key: expected}

    def reorder(self, expected: Values, order: str) -> Values:
        return {each.key: each.reorder(expected[each.key], order) for each in self.graded(expected)}

    def is_right(self, values: Values, expected: Values) -> bool:
        return all(each.is_right(values[each.key], expected[each.key]) for each in self.graded(expected))

    def describe(self, values: Values, keys: Container[str] | None = None) -> str:
        """Put values, or expected ones, into words: all of them, or those with these keys."""
        asked = [each for each in self.graded(values) if keys is None or each.key in keys]
        named = len(self.questions) > 1
        return "; ".join(f"{each.text} " * named + each.describe(values[each.key]) for each in asked)

    def simulate(self, qualities: Sequence[float], random: Random) -> Values:
        return {question.key: question.simulate(qualities, random) for question in self.questions}

    def answer_gold(self, expected: Values, random: Random, *, rightly: bool) -> Values:
        """Return answers that pass a gold question, or else that fail it if any can."""
        if rightly:
            right = {q.key: q.satisfy(expected[q.key], self.size, random) for q in self.graded(expected)}
            return self.guess(random) | right
        guesses = (self.guess(random) for _ in range(MOST_GUESSES))
        return next((each for each in guesses if not self.is_right(each, expected)), self.guess(random))

    def guess(self, random: Random) -> Values:
        return {question.key: question.guess(self.size, random) for question in self.questions}
