"""A model judge's part of study.toml. It names an endpoint, whose address and key only the operator gives."""

from pydantic import Field

from regen_core.questions import Section

NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,59}$"


class ModelJudgeConfig(Section):
    name: str = Field(pattern=NAME, description="What results and exports call it")
    endpoint: str = Field(
        pattern=r"^[A-Za-z0-9_]{1,60}$", description="One that the site's operator has named"
    )
    model: str = Field(min_length=1, max_length=200, description="As the endpoint calls it")
    temperature: float = Field(0, ge=0, le=2)
    reply_tokens: int = Field(1000, ge=1, le=100_000, description="The longest reply, reasoning included")
    token_cap: int = Field(1_000_000, ge=1, le=10**12, description="For all of its calls together")
