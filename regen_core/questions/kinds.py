"""The kinds of question. A new one is added here, and nowhere else."""

from typing import Annotated

from pydantic import Field

from regen_core.questions.preference import Preference

AnyQuestion = Annotated[Preference, Field(discriminator="kind")]
