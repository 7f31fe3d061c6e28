"""What an admin should know before paying judges. None of it stops a launch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import Self

from django.db.models import Avg
from django.db.models.functions import Length

from evaluation.config.study import StudyConfig
from evaluation.config.summary import words_of
from evaluation.judging.rules import Rules
from evaluation.models import Gold, Output, Study
from evaluation.studies.checks.blinding import find_tells
from evaluation.studies.inputs.materials import FIELDS, LABELS, Materials, Part
from evaluation.studies.inputs.titles import Role, role_of, turn_of
from regen_core.languages.loading import language_name, shipped_for
from regen_core.questions import Questionnaire
from regen_core.questions.orders import screen_orders
from regen_core.text.scripts import count_words

NEARLY_ALL = 0.95
OUTPUTS_READ = 2000
IDS_LISTED = 5
FEWEST_FOR_AN_AIM = 20
FEW_JUDGES = 6
# Screening tells readers from those who are right half of the time. This leaves room for sampling error.
GUESSES, MOST_GUESSED = 400, 0.6
LONG_BAG = 25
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
    asked, allowed = config.questionnaire, config.recruiting.seconds_per_pair
    reading = max(asked.size * characters / CHARACTERS_A_SECOND, asked.usual_seconds * bool(config.questions))
    screen = "pair" if asked.size == 2 else "screen"
    if reading > 2 * allowed:
        message = (
            f"A {screen} takes about {reading:,.0f} seconds to read, but the cost and the time promised to "
            f"judges assume {allowed:g}. Raise the seconds a {screen}."
        )
        yield Concern("design", message, "recruiting")
    if asked.orders_words:
        yield from _long_bags(study)


def check_design(config: StudyConfig, rules: Rules, judges: int) -> Iterator[Concern]:
    asked, wanted = config.questionnaire, config.screening.quiz or config.screening.gold_rate
    if not rules.screened and (wanted or not config.panel):
        mend, step = " To screen them, add original sentences or a table of gold.", "sentences"
        if not asked.makes_gold:
            mend = f" No gold can be made for a {asked.primary.kind} question: add a table of your own."
            step = "screening"
        elif asked.orders_words:
            mend = " Gold needs sentences of 6 to 20 words outside the sample: leave some, or add a table."
            step = "comparison"
        message = f"Judges are not screened, so careless answers will count.{mend * bool(wanted)}"
        yield Concern("unscreened", message, step if wanted else "screening")
    if 0 < judges < FEW_JUDGES and not config.panel:
        screens = words_of(asked)["screens"]
        message = (
            f"{judges} judge{'s' * (judges > 1)} could do all the work, so the verdict may speak only for "
            f"them. For one that holds for people in general, give each judge fewer {screens}, or add "
            "judgements."
        )
        yield Concern("few-judges", message, "recruiting")
    by_document = config.sentences.document_file or config.sentences.document_column
    if config.stopping.has_aim and (config.judgements_per_pair > 1 or by_document):
        unit = "document" if by_document else asked.item_noun
        message = (
            f"The aim's test uses one answer on each {unit} for a pair of systems. Further ones cost more, "
            "and cannot settle the aim."
        )
        yield Concern("aim", message, "comparison")
    if config.stopping.has_aim and 0 < judges < FEWEST_FOR_AN_AIM:
        message = (
            "An aim needs dozens of judges, as one can at most double the evidence, and pairs are chosen "
            f"only when one finishes. Here {judges} could do all the work: give each fewer pairs."
        )
        yield Concern("aim", message, "recruiting")
    compared = {name for lineup in config.lineups() for name in lineup}
    for name in () if asked.orders_words else config.names:
        if name not in compared:
            yield Concern("not-compared", f"“{name}” is in none of the chosen pairs.", "comparison")
    chops = {system.chop for system in config.systems if system.is_generated}
    if asked.orders_words and any(chops):
        message = (
            "People order whole sentences, but a system chops them, which keeps part of the original order."
        )
        yield Concern("chopping", message)
    elif len(chops) > 1:
        message = "The generators do not all chop alike, and chopping keeps part of the original order."
        yield Concern("chopping", message)


def _long_bags(study: Study) -> Iterator[Concern]:
    """Warn of bags that are more of a puzzle than a task."""
    texts = study.items.filter(sampled=True).values_list("text", flat=True)
    if long := sum(count_words(text) > LONG_BAG for text in texts):
        message = (
            f"{long:,} of the sentences {'have' if long > 1 else 'has'} over {LONG_BAG} words, which take "
            "people minutes to order. Set the most words lower, or allow more seconds a screen."
        )
        yield Concern("design", message, "comparison")


def check_gold(study: Study, asked: Questionnaire, gold: Sequence[Gold]) -> Iterator[Concern]:
    sources = asked.display.show_source and study.items.filter(sampled=True).exclude(source="").exists()
    if sources and (bare := sum(not each.source for each in gold)):
        message = (
            f"There is no source text for {bare:,} of {len(gold):,} gold questions, so judges can tell them "
            "from the other pairs. Give each a source."
        )
        yield Concern("gold", message, "screening")
    if asked.primary.is_custom and not asked.primary.plants_errors and any(each.automatic for each in gold):
        expects = (
            "choose an original over its scrambled copy"
            if asked.size > 1
            else "rate an original in the better half of the scale, and a scrambled text in the worse"
        )
        message = (
            f"Automatic gold expects judges to {expects}. If that is not the right answer to your question, "
            "honest judges will be excluded: upload gold of your own."
        )
        yield Concern("gold", message, "screening")
    if gold and not asked.orders_words and (share := _guessed(asked, gold)) > MOST_GUESSED:
        message = (
            f"A judge who does not read can get about {share:.0%} of the gold right, and may pass. "
            "Vary the right answers, and accept fewer of them."
        )
        yield Concern("gold", message, "screening")


def _guessed(asked: Questionnaire, gold: Sequence[Gold]) -> float:
    """Estimate the share of the gold that a judge gets right with the best of several fixed answers."""
    random, orders = Random(0), screen_orders(asked.size)
    shown = [asked.reorder(random.choice(gold).expected, random.choice(orders)) for _ in range(GUESSES)]
    answers = [asked.answer_gold(expected, random, rightly=True) for expected in shown[:10]]
    return max(sum(asked.is_right(answer, expected) for expected in shown) for answer in answers) / GUESSES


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


def check_language(config: StudyConfig) -> Iterator[Concern]:
    """Say if judges will read a model's translation, or English for want of any."""
    catalogue = config.catalogue
    name, command = language_name(catalogue.language), f"`regen wording {catalogue.language}`"
    if catalogue.model_translated:
        message = (
            f"The {name} of judges' pages is model-translated. Have a fluent speaker read it: {command} "
            "lists it, and [wording] in study.toml replaces any string. Your own wording is shown as it is, "
            "unless it is exactly one of those strings."
        )
        yield Concern("language", message, "comparison")
    elif not shipped_for(catalogue.language) and (left := catalogue.strings.keys() - config.wording.keys()):
        message = (
            f"Regen has no {name}, and [wording] leaves out {len(left)} of the {len(catalogue.strings)} "
            f"strings that {command} lists. Judges who meet one will see it in English."
        )
        yield Concern("language", message, "comparison")
