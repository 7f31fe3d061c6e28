"""What an admin should know before paying judges. None of it stops a launch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from django.db.models import Avg
from django.db.models.functions import Length

from evaluation.config.study import StudyConfig
from evaluation.judging.rules import Rules
from evaluation.models import Gold, Output, Study
from evaluation.studies.checks.blinding import find_tells
from evaluation.studies.inputs.materials import FIELDS, LABELS, Materials, Part
from evaluation.studies.inputs.titles import Role, role_of, turn_of
from regen_core.questions import Questionnaire

NEARLY_ALL = 0.95
OUTPUTS_READ = 2000
IDS_LISTED = 5
FEW_JUDGES = 6
CHARACTERS_A_SECOND = 20  # About 200 English words a minute.


@dataclass(frozen=True)
class Concern:
    """`step` is the part of the set-up in which it can be put right, and `system` the one it is about."""

    kind: str
    message: str
    step: str = "systems"
    system: str = ""

    @classmethod
    def about(cls, part: Part, kind: str, message: str) -> Self:
        return cls(kind, message, "systems" if part.system else "sentences", part.system)


def check_texts(materials: Materials) -> list[Concern]:
    """Check the uploads as whole files."""
    return [*_repeated(materials), *_context(materials)]


def check_outputs(study: Study) -> list[Concern]:
    """Check the sampled outputs as judges will see them, generated ones included."""
    made = {
        system.name: list(system.outputs.order_by("item").values_list("text", flat=True)[:OUTPUTS_READ])
        for system in study.systems.all()
    }
    return [*_empty(study), *_recognisable(made), *model_warnings(study)]


def model_warnings(study: Study) -> list[Concern]:
    return [
        Concern("model", f"“{each.name}”: {warning}", system=each.name)
        for each in study.systems.all()
        for warning in each.warnings
    ]


def check_reading_time(study: Study, config: StudyConfig) -> Iterator[Concern]:
    """Warn if the time allowed, which by default suits single sentences, would underpay judges."""
    outputs = Output.objects.filter(item__study=study, item__sampled=True)
    characters = outputs.aggregate(mean=Avg(Length("text")))["mean"] or 0
    reading, allowed = 2 * characters / CHARACTERS_A_SECOND, config.recruiting.seconds_per_pair
    if reading > 2 * allowed:
        message = (
            f"A pair takes about {reading:,.0f} seconds to read, but the cost and the time promised to "
            f"judges assume {allowed:g}. Raise the seconds a pair."
        )
        yield Concern("design", message, "recruiting")


def check_design(config: StudyConfig, rules: Rules, judges: int) -> Iterator[Concern]:
    if not rules.screened:
        wanted = config.screening.quiz or config.screening.gold_rate
        mend = " To screen them, add original sentences or a table of gold." if wanted else ""
        message = f"Judges are not screened, so careless answers will count.{mend}"
        yield Concern("unscreened", message, "sentences" if wanted else "screening")
    if 0 < judges < FEW_JUDGES:
        message = (
            f"{judges} judge{'s' * (judges > 1)} could do all the work, so the verdict may speak only for "
            "them. For one that holds for people in general, give each judge fewer pairs, or add judgements."
        )
        yield Concern("few-judges", message, "recruiting")
    compared = {name for pair in config.system_pairs() for name in pair}
    for name in config.names:
        if name not in compared:
            yield Concern("not-compared", f"“{name}” is in none of the chosen pairs.", "comparison")
    if len({system.chop for system in config.systems if system.is_generated}) > 1:
        message = "The generators do not all chop alike, and chopping keeps part of the original order."
        yield Concern("chopping", message)


def check_gold(study: Study, asked: Questionnaire, gold: Sequence[Gold]) -> Iterator[Concern]:
    sources = asked.display.show_source and study.items.filter(sampled=True).exclude(source="").exists()
    if sources and (bare := sum(not each.source for each in gold)):
        message = (
            f"There is no source text for {bare:,} of {len(gold):,} gold questions, so judges can tell them "
            "from the other pairs. Give each a source."
        )
        yield Concern("gold", message, "screening")
    if asked.primary.is_custom and any(each.automatic for each in gold):
        message = (
            "Automatic gold expects judges to choose an original over its scrambled copy. If that is not the "
            "right answer to your question, honest judges will be excluded: upload gold of your own."
        )
        yield Concern("gold", message, "screening")


def _context(materials: Materials) -> Iterator[Concern]:
    """Warn of answers whose question, or whose earlier turns, are in the files but not before the judges."""
    columns = [part.joined.column for part in materials.parts]
    titles = (title for column in columns for title in column.others if role_of(title) == Role.SOURCE)
    if "source" not in materials.fields and (title := next(titles, None)):
        message = f"Judges will not see the column “{title}”. To show it, make it the source."
        yield Concern("context", message, "sentences")
    if (turn := max((turn_of(column.title) or 1 for column in columns), default=1)) > 1:
        yield Concern("context", f"Judges will see turn {turn} without the turns before it.")


def _repeated(materials: Materials) -> Iterator[Concern]:
    outputs = materials.outputs
    for a, b in combinations(outputs, 2):
        if share := _agreement(outputs[a], outputs[b]):
            yield Concern(
                "repeated", f"“{a}” and “{b}” are the same {share}. Was one file uploaded twice?", system=b
            )
    for field, what in ((FIELDS[role], LABELS[role]) for role in (Role.ORIGINAL, Role.SOURCE)):
        for name, texts in outputs.items() if field in materials.fields else ():
            if share := _agreement(texts, materials.fields[field]):
                yield Concern(
                    "repeated", f"“{name}” is the same as {what} {share}. Is it the right file?", system=name
                )


def _agreement(first: Sequence[str], second: Sequence[str]) -> str:
    """Say in words how much of two columns is the same, if nearly all is."""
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
            yield Concern("empty", f"{message} Judges will be shown a blank.", system=system.name)


def _recognisable(outputs: Mapping[str, Sequence[str]]) -> Iterator[Concern]:
    for tell in find_tells(outputs):
        message = (
            f"Judges could recognise “{tell.system}”: {tell.share:.0%} of its outputs {tell.habit}, "
            f"against {tell.usual:.0%} of the others'."
        )
        yield Concern("recognisable", message, system=tell.system)
