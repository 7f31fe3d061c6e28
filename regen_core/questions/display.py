"""How a screen shows its texts, whatever is asked about them."""

from typing import Literal

from pydantic import Field

from regen_core.questions.base import MOST_OUTPUTS, Section, Wording

LANGUAGE = r"^([A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*)?$"


class Display(Section):
    outputs: int | None = Field(None, ge=1, le=MOST_OUTPUTS, description="On one screen")
    noun: Wording | None = Field(None, description="What an output is called on screen")
    item_noun: Wording | None = Field(None, description="What researchers' pages call an item")
    format: Literal["text", "markdown"] = "text"
    judge_language: str = Field("", pattern=LANGUAGE, description="Of the judge's pages")
    show_source: bool = False
    mark_differences: bool = False
    language: str = Field("", pattern=LANGUAGE, description="Of the outputs")
    instructions: str = ""
