"""The kinds of question. A new one is added here, and nowhere else."""

from typing import Annotated, get_args

from pydantic import Field

from regen_core.questions.base import Question
from regen_core.questions.label import Label
from regen_core.questions.preference import Preference
from regen_core.questions.ranking import Ranking
from regen_core.questions.rating import Rating
from regen_core.questions.spans import Spans
from regen_core.questions.text import Text
from regen_core.questions.word_order import WordOrder

AnyQuestion = Annotated[
    Preference | Rating | Ranking | Label | Spans | Text | WordOrder, Field(discriminator="kind")
]
KINDS: dict[str, type[Question]] = {
    model.model_fields["kind"].default: model for model in get_args(get_args(AnyQuestion)[0])
}
