"""What the API takes and gives."""

from datetime import datetime
from typing import Any, Literal

from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict, SkipValidation

from evaluation.config.study import StudyConfig
from evaluation.generation.status import JobProgress
from evaluation.judging.status import Status
from evaluation.studies.checks.concerns import Concern

EXAMPLE = {
    "config": {"slug": "news", "systems": [{"name": name, "file": f"{name}.txt"} for name in ("old", "new")]},
    "files": {"old.txt": "Rain it does today.\n", "new.txt": "It is raining today.\n"},
    "launch": True,
}


class NewStudy(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [EXAMPLE]})  # type: ignore[list-item]

    # Checked by parse_config, so that a mistake reads as it does everywhere else.
    config: SkipValidation[StudyConfig] = Field(description="The same keys as study.toml")
    files: dict[str, str] = Field(description="The text of each file that the configuration names")
    launch: bool = False


class StudyOut(Schema):
    slug: str
    title: str
    state: str = Field(description="draft, running, paused or closed")
    status: Status = Field(description="The state, and whether the study has all its judgements")
    operation: str = Field(description="Work that was begun and is not finished, if any")
    simulated: bool
    systems: list[str]
    created_at: datetime
    launched_at: datetime | None
    judge_path: str | None = Field(description="For admins only")
    judge_url: str | None = Field(description="The link to hand out. For admins only")
    panel: dict[str, str] | None = Field(description="The path of each member's link. For admins only")


class CheckedStudy(StudyOut):
    warnings: list[Concern] = Field(description="What Review says of the study")


class Extension(BaseModel):
    model_config = ConfigDict(extra="forbid")

    judgements_per_pair: int | None = Field(None, description="A higher number of judgements for each pair")
    pairs_per_judge: int | Literal["all"] | None = Field(None, description="A higher cap on a judge's pairs")


class JobOut(Schema):
    id: int
    kind: str
    state: str = Field(description="waiting, running, done, failed or cancelled")
    study: str | None = Field(description="Its slug, while it exists")
    progress: JobProgress | None = Field(description="Until the job ends")
    error: str | None = Field(description="What went wrong and how to mend it, if the job failed")
    warnings: list[Concern] | None = Field(description="Of a study that was created or launched")
    review: dict[str, Any] | None = Field(description="What `review` or `systems` would have answered")
    file: str | None = Field(description="The path of a finished export")


class ErrorOut(Schema):
    detail: str
    cause: str | None = None
    mend: str | None = None
    file: str | None = None
    line: int | None = None
