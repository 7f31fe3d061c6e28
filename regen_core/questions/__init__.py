"""The questions that judges are asked: reading their answers, grading them, and observing what they say."""

from regen_core.questions.base import Form, Question, Section, Unanswered, Wording
from regen_core.questions.display import Display
from regen_core.questions.kinds import AnyQuestion
from regen_core.questions.questionnaire import Questionnaire, Values

__all__ = [
    "AnyQuestion",
    "Display",
    "Form",
    "Question",
    "Questionnaire",
    "Section",
    "Unanswered",
    "Values",
    "Wording",
]
