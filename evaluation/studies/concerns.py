"""What an admin should know before paying judges. None of it stops a launch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from evaluation.judging.options import Question
from evaluation.judging.rules import Rules
from evaluation.models import Gold, Study
from evaluation.studies.config import StudyConfig
from evaluation.studies.materials import Materials, read_materials
from evaluation.studies.shifts import find_shifts
from evaluation.studies.storage import open_files
from evaluation.studies.tells import find_tells

NEARLY_ALL = 0.95
OUTPUTS_READ = 2000
IDS_LISTED = 5
FEW_JUDGES = 6
ORIGINALS = "the original sentences"


@dataclass(frozen=True)
class Concern:
    """`step` is the part of the set-up in which it can be put right."""

    kind: str
    message: str
    step: str = "systems"


def check_outputs(study: Study, config: StudyConfig) -> list[Concern]:
    """Uploads are checked as whole files, and habits on the sampled outputs, generated ones included."""
    with open_files(study) as files:
        materials = read_materials(config, files)
    made = {
        system.name: list(system.outputs.order_by("item").values_list("text", flat=True)[:OUTPUTS_READ])
        for system in study.systems.all()
    }
    return [
        *_shifted(materials),
        *_repeated(materials),
        *_empty(study),
        *_recognisable(made),
        *model_warnings(study),
    ]


def model_warnings(study: Study) -> list[Concern]:
    systems = study.systems.all()
    return [Concern("model", f"“{each.name}”: {warning}") for each in systems for warning in each.warnings]


def check_design(config: StudyConfig, rules: Rules, judges: int) -> Iterator[Concern]:
    if not rules.screened:
        wanted = config.screening.quiz or config.screening.gold_rate
        mend = " To screen them, add original sentences or a table of gold." if wanted else ""
        message = f"Judges are not screened, so careless answers will count.{mend}"
        yield Concern("unscreened", message, "sentences" if wanted else "screening")
    if 0 < judges < FEW_JUDGES:
        message = (
            f"{judges} judge{'s' * (judges > 1)} could do all the work, too few for a verdict that holds for "
            "people in general. Give each judge fewer pairs, or add sentences or judgements."
        )
        yield Concern("few-judges", message, "recruiting")
    compared = {name for pair in config.system_pairs() for name in pair}
    for name in config.names:
        if name not in compared:
            yield Concern("not-compared", f"“{name}” is in none of the chosen pairs.", "comparison")
    if len({system.chop for system in config.systems if system.is_generated}) > 1:
        message = "The generators do not all chop alike, and chopping keeps part of the original order."
        yield Concern("chopping", message)


def check_gold(study: Study, question: Question, gold: Sequence[Gold]) -> Iterator[Concern]:
    sources = question.show_source and study.items.filter(sampled=True).exclude(source="").exists()
    if sources and (bare := sum(not each.source for each in gold)):
        message = (
            f"There is no source text for {bare:,} of {len(gold):,} gold questions, so judges can tell them "
            "from the other pairs. Give each a source."
        )
        yield Concern("gold", message, "screening")
    if question.is_custom and any(each.automatic for each in gold):
        message = (
            "Automatic gold expects judges to choose an original over its scrambled copy. If that is not the "
            "right answer to your question, honest judges will be excluded: upload gold of your own."
        )
        yield Concern("gold", message, "screening")


def _shifted(materials: Materials) -> Iterator[Concern]:
    columns = {ORIGINALS: materials.fields["text"]} if "text" in materials.fields else {}
    columns |= {f"“{name}”": texts for name, texts in materials.outputs.items()}
    for shift in find_shifts(columns):
        lines = "a line" if abs(shift.offset) == 1 else f"{abs(shift.offset)} lines"
        subject = "The original sentences look" if shift.name == ORIGINALS else f"{shift.name} looks"
        start, fault = materials.keys[shift.start], "missing" if shift.offset > 0 else "spare"
        message = (
            f"{subject} shifted by {lines} against {shift.peer}, from about sentence {start}. "
            f"Look there for a {fault} line."
        )
        yield Concern("shifted", message, "sentences" if shift.name == ORIGINALS else "systems")


def _repeated(materials: Materials) -> Iterator[Concern]:
    outputs = materials.outputs
    for a, b in combinations(outputs, 2):
        if share := _agreement(outputs[a], outputs[b]):
            yield Concern("repeated", f"“{a}” and “{b}” are the same {share}. Was one file uploaded twice?")
    for field, what in (("text", ORIGINALS), ("source", "the source texts")):
        for name, texts in outputs.items() if field in materials.fields else ():
            if share := _agreement(texts, materials.fields[field]):
                yield Concern("repeated", f"“{name}” is the same as {what} {share}. Is it the right file?")


def _agreement(first: Sequence[str], second: Sequence[str]) -> str:
    """How much of two columns is the same, in words, if nearly all is."""
    if first == second:
        return "throughout"
    step = max(len(first) // OUTPUTS_READ, 1)
    same = [a == b for a, b in zip(first[::step], second[::step], strict=True) if a or b]
    return "on nearly every line" if same and sum(same) >= NEARLY_ALL * len(same) else ""


def _empty(study: Study) -> Iterator[Concern]:
    for system in study.systems.all():
        keys = system.outputs.filter(text="").order_by("item").values_list("item__key", flat=True)
        if count := keys.count():
            listed = ", ".join(keys[:IDS_LISTED]) + "…" * (count > IDS_LISTED)
            plural = "s" * (count > 1)
            message = f"“{system.name}” has {count:,} empty output{plural} (sentence{plural} {listed})."
            yield Concern("empty", f"{message} Judges will be shown a blank.")


def _recognisable(outputs: Mapping[str, Sequence[str]]) -> Iterator[Concern]:
    for tell in find_tells(outputs):
        message = (
            f"Judges could recognise “{tell.system}”: {tell.share:.0%} of its outputs {tell.habit}, "
            f"against {tell.usual:.0%} of the others'."
        )
        yield Concern("recognisable", message)
