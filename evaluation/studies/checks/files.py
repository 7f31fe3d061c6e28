"""The checks of a study's files, which are the same for the pages, the commands and the API."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass

from evaluation.config.study import StudyConfig, parse_config
from evaluation.models import Study
from evaluation.storage.files import Files, open_files
from evaluation.storage.proposed import working_config
from evaluation.studies.checks.alignment import find_misalignment
from evaluation.studies.checks.concerns import OUTPUTS_READ, Concern, check_texts
from evaluation.studies.checks.first_rows import Preview, preview_rows
from evaluation.studies.inputs.materials import Launched, Materials, read_materials
from regen_core.errors import InputError
from regen_core.text.conversations import is_conversation
from regen_core.text.formatting import look_like_markdown
from regen_core.text.media import media_kind


@dataclass(frozen=True)
class FileCheck:
    materials: Materials
    refusals: list[Concern]
    warnings: list[Concern]
    preview: Preview

    def require(self) -> None:
        """Raise the refusals, if there are any."""
        if self.refusals:
            system = self.refusals[0].system
            place = f"for the system “{system}”" if system else "under [sentences]"
            mend = f"If the rows are right as they are, say so: `aligned = true` {place}."
            raise InputError(" ".join(each.message for each in self.refusals), mend)


def check_files(study: Study, config: StudyConfig | None = None, files: Files | None = None) -> FileCheck:
    """Join and check the files. Of a launched study, only a system that it does not yet have is refused."""
    config = config or working_config(study)
    with open_files(study) if files is None else nullcontext(files) as sources:
        materials = read_study(study, config, sources)
    _require_plain_text(config, materials)
    settled = parse_config(study.config).names if study.launched_at else None
    parts = [part for part in materials.parts if settled is None or part.system not in ("", *settled)]
    refusals = list(find_misalignment(materials, [part for part in parts if not part.aligned]))
    warnings = [*_doubts(materials), *check_texts(materials), *_unrendered(config, materials)]
    return FileCheck(materials, refusals, warnings, preview_rows(materials))


def read_study(study: Study, config: StudyConfig, files: Files) -> Materials:
    """Read a study's files. Once it is launched, they are joined to the sentences that it has."""
    if not study.launched_at:
        return read_materials(config, files)
    items = list(study.items.order_by("position").values_list("key", "sampled", "text", "source"))
    launched = Launched(
        keys=[key for key, *_ in items],
        sample=[position for position, (_, sampled, *_) in enumerate(items) if sampled],
        fields={"text": [item[2] for item in items], "source": [item[3] for item in items]},
        systems=parse_config(study.config).names,
    )
    return read_materials(config, files, launched)


def _require_plain_text(config: StudyConfig, materials: Materials) -> None:
    asked = config.questionnaire
    for name, texts in materials.outputs.items() if asked.reads_texts and not asked.orders_words else ():
        if any(is_conversation(text) or media_kind(text) for text in texts):
            cause = f"Only plain text can be marked, but “{name}” has conversations, clips or images."
            raise InputError(cause, "Give one reply as each output, or ask another kind of question.")


def _unrendered(config: StudyConfig, materials: Materials) -> Iterator[Concern]:
    texts = [text for column in materials.outputs.values() for text in column[:OUTPUTS_READ]]
    asked = config.questionnaire
    if asked.display.format == "text" and not asked.reads_texts and look_like_markdown(texts):
        message = (
            "The outputs look like Markdown, and judges will see its marks as typed. To show tables, lists "
            'and code instead, set the format to "markdown".'
        )
        yield Concern("markdown", message, "comparison")


def _doubts(materials: Materials) -> Iterator[Concern]:
    said = set()
    for part in materials.parts:
        for doubt in [*part.joined.column.doubts, *part.joined.doubts]:
            if doubt not in said:
                said.add(doubt)
                yield Concern.about(part, "reading", doubt)
