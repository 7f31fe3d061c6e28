"""How a screen shows its texts, whatever is asked about them."""

from typing import Literal

from pydantic import Field

from regen_core.questions.base import MOST_OUTPUTS, Section, Wording
from regen_core.text.conversations import is_conversation

LANGUAGE = r"^([A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*)?$"


class Display(Section):
    outputs: int | None = Field(None, ge=1, le=MOST_OUTPUTS, description="On one screen")
    noun: Wording | None = Field(None, description="What an output is called on screen")
    item_noun: Wording | None = Field(None, description="What researchers' pages call an item")
    format: Literal["text", "markdown", "audio", "image"] = Field("text", title="The outputs' format")
    context: int = Field(2, ge=0, le=50, description="Where items have documents: those shown on each side")
    judge_language: str = Field("", pattern=LANGUAGE, description="Of the judge's pages")
    show_source: bool = False
    mark_differences: bool = False
    language: str = Field("", pattern=LANGUAGE, description="Of the outputs")
    instructions: str = ""

    @property
    def media(self) -> str:
        """Return "audio" or "image" if that is what the outputs are, and otherwise ""."""
        return self.format if self.format in ("audio", "image") else ""

    def shown_source(self, source: str) -> str:
        """Return the source if judges see it. A conversation's opening is a part of each output."""
        return source if self.show_source or is_conversation(source) else ""
