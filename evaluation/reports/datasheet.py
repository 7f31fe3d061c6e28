"""The Human Evaluation Datasheet 3.0 (Belz and Thomson, 2024), as far as a study's records go.

The numbers are the datasheet's; the headings are short forms of its questions.
"""

from collections import Counter

from evaluation.config.study import StudyConfig, parse_config
from evaluation.judging.rules import Rules
from evaluation.models import Judgement, Study
from evaluation.reports.methods import (
    describe_recruiting,
    describe_sampling,
    describe_screening,
    describe_status,
    describe_task,
    is_answered,
    quoted_answers,
)
from regen_core.questions.preference import PRESETS
from regen_core.report.prose.methods import describe_agreement, describe_scores, describe_tests
from regen_core.report.prose.wording import Results, counted, listed, marks, whole
from regen_core.report.writers.markdown import escape_markdown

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

PAPER = {
    "1.1.1": "Main reference",
    "1.1.2": "Which of its experiments",
    "1.2": "Resources",
    "1.3.1.1": "Sheet completed by",
    "1.3.1.2": "Their affiliation",
    "1.3.1.3": "Their email",
    "1.3.2.1": "Contact author",
    "1.3.2.2": "Their affiliation",
    "1.3.2.3": "Their email",
}
POWER = {"3.1.3.1": "Method of power analysis", "3.1.3.2": "Power", "3.1.3.3": "Code of the power analysis"}
EVALUATORS = {
    "3.2.2.1": "Domain experts",
    "3.2.2.2": "Payment",
    "3.2.2.3": "Known to the authors",
    "3.2.2.4": "Researchers among them",
}
ETHICS = {
    "5.1": "Ethics approval",
    "5.2": "Personal data",
    "5.3": "Special category data",
    "5.4": "Impact assessments",
}


def render_datasheet(study: Study, results: Results) -> str:
    config, rules = parse_config(study.config), Rules.of(study)
    sections: dict[str, list[Field]] = {
        "Paper and resources": _open(PAPER),
        "Systems": _systems(config, rules),
        "Sample and evaluators": _sample(study, config, rules, results),
        "Design": _design(study, rules),
        "Quality criterion": _criterion(rules),
        "Responses": _responses(rules, results),
        "Ethics": _open(ETHICS),
    }
    blocks = [
        f"# Human Evaluation Datasheet: {escape_markdown(study.title)}",
        *(f"**{mark}.**" for mark in marks(results)),
        describe_status(study, results),
        "" if is_answered(study) else "The study holds no answers: this sheet describes how it was set up.",
        "Questions are numbered as in HEDS 3.0 (Belz and Thomson, 2024), <https://arxiv.org/abs/2412.07940>.",
    ]
    for title, fields in sections.items():
        lines = (
            f"- **{n} {ask}.** {escape_markdown(known) if known else UNKNOWN}" for n, ask, known in fields
        )
        blocks += [f"## {title}", "\n".join(lines)]
    return "\n\n".join([*filter(None, blocks), f"Signature: {escape_markdown(results['signature'])}\n"])


def _open(headings: dict[str, str], answer: str | None = None) -> list[Field]:
    """Return questions that a study's records do not settle one by one."""
    return [(number, heading, answer) for number, heading in headings.items()]


def _systems(config: StudyConfig, rules: Rules) -> list[Field]:
    kinds = {system.kind for system in config.systems} - {"original"}
    source, task = GENERATED.get(kinds.pop() if len(kinds) == 1 else "", (None, None))
    return [
        ("2.1", "Input type", source),
        ("2.2", "Output type", source and "Text: sentence"),
        ("2.3", "Task", task),
        ("2.4", "Input language", source and rules.questionnaire.display.language),
        ("2.5", "Output language", rules.questionnaire.display.language),
    ]


def _sample(study: Study, config: StudyConfig, rules: Rules, results: Results) -> list[Field]:
    sampled = study.items.filter(sampled=True).count()
    size = whole(sampled)
    if results["item_count"] < sampled:
        size += f" in the sample, {whole(results['item_count'])} of them with a judgement that counts"
    instructions = rules.questionnaire.display.instructions
    training = f"An instruction page (“{instructions}”)" if instructions else "An instruction page"
    if rules.quiz:
        training += f", then {counted(rules.quiz, 'quiz question')} whose misses were explained"
    return [
        ("3.1.1", "Sentences for each system", size),
        ("3.1.2", "How they were selected", describe_sampling(study, config) or _describe_rest(study)),
        *_open(POWER),
        ("3.2.1", "Evaluators whose answers count", whole(results["judge_count"])),
        *_open(EVALUATORS, "N/A: the evaluators were scripts, not people" if study.simulated else None),
        ("3.2.3", "Recruitment", describe_recruiting(study, rules)),
        ("3.2.4", "Training and practice", f"{training}."),
        ("3.2.5", "Other characteristics", _characteristics(study, rules)),
    ]


def _describe_rest(study: Study) -> str:
    return "" if study.items.filter(sampled=False).exists() else "Every sentence given to Regen was used."


def _characteristics(study: Study, rules: Rules) -> str:
    """Total the multiple-choice answers of the judges who count. Free text could identify one."""
    kept = study.judges.filter(pk__in=Judgement.objects.of(study).counted().values("assignment__judge"))
    intakes, parts = list(kept.values_list("intake", flat=True)), []
    for question in rules.screening.intake:
        if question.options and intakes:
            given = Counter(intake.get(question.name) for intake in intakes)
            totals = "; ".join(f"{option}: {given[option]}" for option in question.options)
            parts.append(f"“{question.text}” {totals}.")
    return " ".join(parts)


def _design(study: Study, rules: Rules) -> list[Field]:
    pace = (
        "Judges could leave and return. A pair was held for its judge for "
        f"{rules.recruiting.lease_minutes:g} min, after which it could go to another."
    )
    checks = {
        "intake criteria": any(question.accept for question in rules.screening.intake),
        "a quiz with a pass mark": rules.quiz_pass,
        "automatic checks during judging": rules.gold_planned,
        "exclusion by hand": study.events.filter(action="excluded a judge").exists(),
    }
    used = listed([check for check, applies in checks.items() if applies]) or "none within Regen"
    remote = rules.recruiting.mode == "prolific" and not study.simulated
    return [
        ("3.3.1", "Preregistration", None),
        ("3.3.2", "Medium", "Scripts, run by Regen." if study.simulated else "Web pages served by Regen."),
        ("3.3.3.1", "Types of quality assurance", f"{used[0].upper()}{used[1:]}."),
        ("3.3.3.2", "Their details", describe_screening(study, rules)),
        ("3.3.4.1", "Where the interface can be seen", None),
        ("3.3.4.2", "What evaluators saw", describe_task(rules)),
        ("3.3.5", "Freedom of time and pace", pace),
        ("3.3.6", "Questions and feedback", None),
        ("3.3.7", "Conditions", "Online, at a place of the evaluators' own choosing" if remote else None),
        ("3.3.8", "How conditions varied", None),
    ]


def _criterion(rules: Rules) -> list[Field]:
    question, instructions = rules.questionnaire.questions[0], rules.questionnaire.display.instructions
    reworded = question.text != PRESETS[question.preset][0]
    name, quality, aspect, frame = (None,) * 4 if reworded else CRITERIA[question.preset]
    return [
        ("4.1.1", "Type of quality", quality),
        ("4.1.2", "Aspect of the output", aspect),
        ("4.1.3", "Frame of reference", frame),
        ("4.2.1", "Objective or subjective", "Subjective"),
        ("4.2.2", "Absolute or relative", "Relative"),
        ("4.2.3", "Intrinsic or extrinsic", "Intrinsic"),
        ("4.3.1.1", "Name given to evaluators", name),
        ("4.3.1.2", "Its standardised name (QCET)", None),
        (
            "4.3.2",
            "Definition given",
            instructions and f"The instructions: “{instructions}”",
        ),
    ]


def _responses(rules: Rules, results: Results) -> list[Field]:
    answers, agreement = quoted_answers(rules), describe_agreement(results)
    method = "Krippendorff's alpha and Fleiss' kappa, with a tie as an answer of its own."
    unmeasured = "Not assessed: the judgements give no measure of it."
    return [
        ("4.3.3", "Size of the scale", str(len(answers))),
        ("4.3.4", "Possible values", listed(answers)),
        ("4.3.5", "Presentation", "Multiple-choice options"),
        ("4.3.6", "Task, if there is no scale", "N/A"),
        ("4.3.7", "Verbatim question", rules.questionnaire.primary.text),
        ("4.3.8", "Form of elicitation", "Relative quality estimation"),
        ("4.3.9", "Aggregation", describe_scores(results)),
        ("4.3.10", "Effect size and significance", describe_tests(results)),
        ("4.3.11.1", "Agreement between evaluators: method", method if agreement else unmeasured),
        ("4.3.11.2", "Its score", agreement or "Not assessed."),
        ("4.3.12.1", "Agreement with oneself: method", "Not assessed: nobody judges a comparison twice."),
        ("4.3.12.2", "Its score", "Not assessed."),
    ]
