"""The Human Evaluation Datasheet (Shimorina and Belz, 2022), filled in as far as a study's records go.

The numbers are the datasheet's; the headings are short forms of its questions.
"""

from collections import Counter

from evaluation.judging.options import PRESETS
from evaluation.judging.rules import Rules
from evaluation.models import Study
from evaluation.reports.methods import (
    describe_recruiting,
    describe_sampling,
    describe_screening,
    describe_task,
    quoted_answers,
)
from evaluation.studies.config import StudyConfig, parse_config
from regen_core import __version__
from regen_core.report.markdown import escape_markdown
from regen_core.report.methods import describe_agreement, describe_scores, describe_tests
from regen_core.report.wording import Results, listed, marks

#: A question's number and heading, and its answer if the study knows it.
Field = tuple[str, str, str | None]

UNKNOWN = "*To be completed by the authors.*"
# For each preset question: the criterion's name, type of quality, aspect and frame of reference.
CRITERIA = {
    "fluency": ("Fluency", "Goodness", "Form of output", "Quality of output in its own right"),
    "adequacy": (None, None, "Content of output", "Quality of output relative to the input"),
    "preference": (None, "Goodness", "Both form and content of output", None),
}
# For each kind of generated system: its input and its task.
GENERATED = {
    "ordering": ("Other: a bag of words", "Other: word ordering"),
    "trees": ("Shallow linguistic representation (SLR)", "Surface realisation (SLR to text)"),
}


def render_datasheet(study: Study, results: Results) -> str:
    config, rules = parse_config(study.config), Rules.of(study)
    sections: dict[str, list[Field]] = {
        "Paper and resources": [("1.1", "Paper", None), ("1.2", "Resources", None), ("1.3", "Contact", None)],
        "Systems": _systems(config, rules),
        "Sample and evaluators": _sample(study, config, rules, results),
        "Design": _design(study, rules),
        "Quality criterion": _criterion(rules),
        "Responses": _responses(rules, results),
        "Ethics": [
            ("5.1", "Ethics approval", None),
            ("5.2", "Personal data", None),
            ("5.3", "Special category data", None),
            ("5.4", "Impact assessments", None),
        ],
    }
    blocks = [
        f"# Human Evaluation Datasheet: {escape_markdown(study.title)}",
        *(f"**{mark}.**" for mark in marks(results)),
        "Questions are numbered as in Shimorina and Belz (2022), <https://aclanthology.org/2022.humeval-1.6/>.",
    ]
    for title, fields in sections.items():
        lines = (
            f"- **{n} {ask}.** {escape_markdown(known) if known else UNKNOWN}" for n, ask, known in fields
        )
        blocks += [f"## {title}", "\n".join(lines)]
    return "\n\n".join([*blocks, f"Signature: {escape_markdown(results['signature'])}\n"])


def _systems(config: StudyConfig, rules: Rules) -> list[Field]:
    kinds = {system.kind for system in config.systems} - {"original"}
    source, task = GENERATED.get(kinds.pop() if len(kinds) == 1 else "", (None, None))
    return [
        ("2.1", "Input type", source),
        ("2.2", "Output type", source and "Text: sentence"),
        ("2.3", "Task", task),
        ("2.4", "Input language", source and rules.question.language),
        ("2.5", "Output language", rules.question.language),
    ]


def _sample(study: Study, config: StudyConfig, rules: Rules, results: Results) -> list[Field]:
    training = "An instruction page" + f" (“{rules.question.instructions}”)" * bool(
        rules.question.instructions
    )
    if rules.quiz:
        training += f", then {rules.quiz} quiz questions whose misses were explained"
    return [
        ("3.1.1", "Sentences evaluated", str(results["item_count"])),
        ("3.1.2", "How they were selected", describe_sampling(config)),
        ("3.1.3", "Statistical power", None),
        ("3.2.1", "Evaluators whose answers count", str(results["judge_count"])),
        ("3.2.2", "Kind of evaluators", "Other: scripts, not people" if study.simulated else None),
        ("3.2.3", "Recruitment", describe_recruiting(study, rules)),
        ("3.2.4", "Training and practice", f"{training}."),
        ("3.2.5", "Other characteristics", _characteristics(study, rules)),
    ]


def _characteristics(study: Study, rules: Rules) -> str:
    """Totals of the multiple-choice answers only: free text could identify a judge."""
    kept = study.judges.filter(qualified=True, excluded_reason="", regular_answers__gt=0)
    intakes, parts = list(kept.values_list("intake", flat=True)), []
    for question in rules.screening.intake:
        if question.options:
            given = Counter(intake.get(question.name) for intake in intakes)
            totals = "; ".join(f"{option}: {given[option]}" for option in question.options)
            parts.append(f"“{question.text}” {totals}.")
    return " ".join(parts)


def _design(study: Study, rules: Rules) -> list[Field]:
    pace = (
        "Judges could leave and return. A pair was held for its judge for "
        f"{rules.recruiting.lease_minutes:g} minutes, after which it could go to another."
    )
    remote = rules.recruiting.mode == "prolific" and not study.simulated
    return [
        ("3.3.1", "Preregistration", None),
        ("3.3.2", "How responses were collected", f"On web pages served by Regen {__version__}."),
        ("3.3.3", "Quality assurance", describe_screening(study, rules)),
        ("3.3.4", "What evaluators saw", describe_task(rules)),
        ("3.3.5", "Freedom of time and pace", pace),
        ("3.3.6", "Questions and feedback", None),
        ("3.3.7", "Conditions", "Online, at a place of the evaluators' own choosing" if remote else None),
        ("3.3.8", "Conditions, if not of their choosing", "N/A" if remote else None),
    ]


def _criterion(rules: Rules) -> list[Field]:
    question = rules.question
    reworded = question.text != PRESETS[question.preset][0]
    name, quality, aspect, frame = (None,) * 4 if reworded else CRITERIA[question.preset]
    return [
        ("4.1.1", "Type of quality", quality),
        ("4.1.2", "Aspect of the output", aspect),
        ("4.1.3", "Frame of reference", frame),
        ("4.2.1", "Objective or subjective", "Subjective"),
        ("4.2.2", "Absolute or relative", "Relative"),
        ("4.2.3", "Intrinsic or extrinsic", "Intrinsic"),
        ("4.3.1", "Name of the criterion", name),
        ("4.3.2", "Definition given", question.instructions),
    ]


def _responses(rules: Rules, results: Results) -> list[Field]:
    answers = quoted_answers(rules)
    return [
        ("4.3.3", "Size of the scale", str(len(answers))),
        ("4.3.4", "Possible values", listed(answers)),
        ("4.3.5", "Presentation", "Multiple-choice options"),
        ("4.3.6", "Task, if there is no scale", "N/A"),
        ("4.3.7", "Verbatim question", rules.question.text),
        ("4.3.8", "Form of elicitation", "Relative quality estimation"),
        ("4.3.9", "Aggregation", describe_scores(results)),
        ("4.3.10", "Effect size and significance", describe_tests(results)),
        ("4.3.11", "Agreement", describe_agreement(results) or "The judgements give no measure of it."),
    ]
