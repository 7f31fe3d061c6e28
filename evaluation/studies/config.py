"""The one validated configuration behind study.toml, the browser and the API."""

from typing import Literal

from pydantic import Field

from evaluation.judging.options import Question, Recruiting, Screening, Section, Stopping


class Sentences(Section):
    file: str | None = None
    source_file: str | None = None
    tokenised: bool = False
    sample: int | None = Field(None, ge=1)
    min_words: int | None = Field(None, ge=0)
    max_words: int | None = Field(None, ge=1)


class SystemConfig(Section):
    name: str
    file: str | None = None
    lm: str | None = None
    original: bool = False


class StudyConfig(Section):
    slug: str
    title: str = ""
    seed: int = 1
    judgements_per_pair: int = Field(5, ge=1)
    pairs_per_judge: int = Field(50, ge=1)
    identical: Literal["skip", "show"] = "skip"
    expected_order: list[str] = []
    sentences: Sentences = Sentences()
    systems: list[SystemConfig]
    question: Question = Question()
    screening: Screening = Screening()
    recruiting: Recruiting = Recruiting()
    stopping: Stopping = Stopping()

    def system_pairs(self) -> list[tuple[str, str]]:
        """The pairs of systems to compare, each with the one listed first in front."""
        names = [system.name for system in self.systems]
        return [(a, b) for index, a in enumerate(names) for b in names[index + 1 :]]
