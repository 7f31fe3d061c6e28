"""The Human Evaluation Datasheet 3.0 (Belz and Thomson, 2024), as far as a study's records go.

The numbers are the datasheet's; the headings are short forms of its questions.
"""

from collections import Counter

from django.db.models import QuerySet

from evaluation.config.study import StudyConfig, parse_config
from evaluation.judging.observations import analysed_as
from evaluation.judging.rules import Rules
from evaluation.judging.wording import catalogue_of
from evaluation.models import Judge, Judgement, Study
from evaluation.reports.exports.answers import written_in
from evaluation.reports.instruments import NO_SCALE, RELATIVE, describe_instrument, describe_task
from evaluation.reports.methods import (
    describe_recruiting,
    describe_sampling,
    describe_screening,
    describe_status,
    is_answered,
)
from regen_core.languages import Catalogue
from regen_core.questions import Question
from regen_core.questions.preference import PRESETS, Preference
from regen_core.questions.word_order import WordOrder
from regen_core.report.prose.methods import describe_agreement, describe_scores, describe_tests
from regen_core.report.prose.score_methods import AGGREGATION, describe_score_agreement, describe_score_tests
from regen_core.report.prose.views import is_choice
from regen_core.report.prose.word_order import (
    describe_order_agreement,
    describe_order_scores,
    describe_order_tests,
)
from regen_core.report.prose.wording import Results, counted, listed, marks, whole
from regen_core.report.writers.markdown import escape_markdown

#: A question's number and heading, and its answer if the study knows it.
SheetField = tuple[str, str, str | None]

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
AGREEMENT = {
    "preference": "Krippendorff's alpha and Fleiss' kappa, with a tie as an answer of its own.",
    "ranking": "Krippendorff's alpha and Fleiss' kappa, over the pairs that the rankings imply.",
    "rating": "Krippendorff's alpha, ordinal and interval, and the intraclass correlation.",
    "label": "Krippendorff's alpha, nominal.",
    "word_order": "How often two judges gave the same order, and their BLEU against each other.",
}
UNMEASURED = "Not assessed: the judgements give no measure of it."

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
    sections: dict[str, list[SheetField]] = {
        "Paper and resources": _open(PAPER),
        "Systems": _systems(config, rules),
        "Sample and evaluators": _sample(study, config, rules, results),
        "Design": _design(study, rules),
        **_questions(rules, results, catalogue_of(study)),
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


def _open(headings: dict[str, str], answer: str | None = None) -> list[SheetField]:
    """Return questions that a study's records do not settle one by one."""
    return [(number, heading, answer) for number, heading in headings.items()]


def _systems(config: StudyConfig, rules: Rules) -> list[SheetField]:
    kinds = {system.kind for system in config.systems} - {"original"}
    kinds = {"ordering"} if rules.questionnaire.orders_words else kinds
    source, task = GENERATED.get(kinds.pop() if len(kinds) == 1 else "", (None, None))
    return [
        ("2.1", "Input type", source),
        ("2.2", "Output type", source and "Text: sentence"),
        ("2.3", "Task", task),
        ("2.4", "Input language", source and rules.questionnaire.display.language),
        ("2.5", "Output language", rules.questionnaire.display.language),
    ]


def _sample(study: Study, config: StudyConfig, rules: Rules, results: Results) -> list[SheetField]:
    sampled = study.items.filter(sampled=True).count()
    size, analysed = whole(sampled), written_in(rules.questionnaire) != rules.questionnaire.questions
    kept = study.judges.filter(pk__in=Judgement.objects.of(study).counted().values("assignment__judge"))
    if results["sample"]["item_count"] < sampled and analysed:
        size += (
            f" in the sample, {whole(results['sample']['item_count'])} of them with a judgement that counts"
        )
    instructions = rules.questionnaire.display.instructions
    training = f"An instruction page (“{instructions}”)" if instructions else "An instruction page"
    if rules.quiz:
        training += f", then {counted(rules.quiz, 'quiz question')} whose misses were explained"
    return [
        ("3.1.1", "Outputs for each system", size),
        ("3.1.2", "How they were selected", describe_sampling(study, config) or _describe_rest(study, rules)),
        *_open(POWER),
        ("3.2.1", "Evaluators whose answers count", whole(kept.count())),
        *_open(EVALUATORS, "N/A: the evaluators were scripts, not people" if study.simulated else None),
        ("3.2.3", "Recruitment", describe_recruiting(study, rules)),
        ("3.2.4", "Training and practice", f"{training}."),
        ("3.2.5", "Other characteristics", _characteristics(kept, rules)),
    ]


def _describe_rest(study: Study, rules: Rules) -> str:
    everything = f"Every {rules.questionnaire.item_noun} given to Regen was used."
    return "" if study.items.filter(sampled=False).exists() else everything


def _characteristics(kept: QuerySet[Judge], rules: Rules) -> str:
    """Total the multiple-choice answers of the judges who count. Free text could identify one."""
    intakes, parts = list(kept.values_list("intake", flat=True)), []
    for question in rules.screening.intake:
        if question.options and intakes:
            given = Counter(intake.get(question.name) for intake in intakes)
            totals = "; ".join(f"{option}: {given[option]}" for option in question.options)
            parts.append(f"“{question.text}” {totals}.")
    return " ".join(parts)


def _design(study: Study, rules: Rules) -> list[SheetField]:
    pace = (
        "Judges could leave and return. A screen was held for its judge for "
        f"{rules.recruiting.lease_minutes:g} min, after which it could go to another."
    )
    if rules.panel:
        pace = "Members of the panel worked at their own pace, and could go back and change any answer."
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
        ("3.3.4.2", "What evaluators saw", describe_task(rules.questionnaire, catalogue_of(study))),
        ("3.3.5", "Freedom of time and pace", pace),
        ("3.3.6", "Questions and feedback", None),
        ("3.3.7", "Conditions", "Online, at a place of the evaluators' own choosing" if remote else None),
        ("3.3.8", "How conditions varied", None),
    ]


def _questions(rules: Rules, results: Results, catalogue: Catalogue) -> dict[str, list[SheetField]]:
    """Answer the datasheet's fourth part, which is repeated for each criterion."""
    sections, questions = {}, rules.questionnaire.questions
    analysed = {each["key"]: each for each in results["questions"]}
    for question in questions:
        name = f": {escape_markdown(question.key)}" * (len(questions) > 1)
        found = analysed[question.key] if analysed_as(question) else None
        sections[f"Quality criterion{name}"] = _criterion(question, rules, catalogue)
        found = (
            {"kind": question.kind} if isinstance(question, WordOrder) and results["judgements"] else found
        )
        sections[f"Responses{name}"] = _responses(question, rules, catalogue) + _analysis(found, results)
    return sections


def _criterion(question: Question, rules: Rules, catalogue: Catalogue) -> list[SheetField]:
    instructions = rules.questionnaire.display.instructions
    preset = question.preset if isinstance(question, Preference) else None
    name, quality, aspect, frame = (
        CRITERIA[preset] if preset and question.text == PRESETS[preset][0] else (None,) * 4
    )
    relative = describe_instrument(question, rules.questionnaire.size, catalogue).elicitation == RELATIVE
    # A label or an edit may record a fact, and a comment may be about one output or compare them.
    opinion = relative or analysed_as(question) == "rating"
    mode = "Relative" if relative else "Absolute" if question.per_output else None
    return [
        ("4.1.1", "Type of quality", quality),
        ("4.1.2", "Aspect of the output", aspect),
        ("4.1.3", "Frame of reference", frame),
        ("4.2.1", "Objective or subjective", "Subjective" if opinion else None),
        ("4.2.2", "Absolute or relative", mode),
        ("4.2.3", "Intrinsic or extrinsic", "Intrinsic"),
        ("4.3.1.1", "Name given to evaluators", name),
        ("4.3.1.2", "Its standardised name (QCET)", None),
        ("4.3.2", "Definition given", instructions and f"The instructions: “{instructions}”"),
    ]


def _responses(question: Question, rules: Rules, catalogue: Catalogue) -> list[SheetField]:
    instrument = describe_instrument(question, rules.questionnaire.size, catalogue)
    return [
        ("4.3.3", "Size of the scale", str(instrument.size)),
        ("4.3.4", "Possible values", instrument.values),
        ("4.3.5", "Presentation", instrument.presentation),
        ("4.3.6", "Task, if there is no scale", instrument.task if instrument.size == NO_SCALE else NO_SCALE),
        ("4.3.7", "Verbatim question", catalogue.gettext(question.text)),
        ("4.3.8", "Form of elicitation", instrument.elicitation),
    ]


def _analysis(question: Results | None, results: Results) -> list[SheetField]:
    """Say how a question's answers were analysed. What became of written ones, only the authors know."""
    aggregation = tests = agreement = ""
    if question and question["kind"] == "word_order":
        aggregation, tests = describe_order_scores(results), describe_order_tests(results)
        agreement = describe_order_agreement(results)
    elif question and is_choice(question):
        view = {**results, **question}
        aggregation = f"{AGGREGATION.get(question['kind'], '')} {describe_scores(view)}".strip()
        tests, agreement = describe_tests(view), describe_agreement(view)
    elif question:
        aggregation, agreement = (
            AGGREGATION[question["kind"]],
            describe_score_agreement(question, named=False),
        )
        tests = describe_score_tests(results, [question]) or "We made no test, as the judgements allow none."
    method = AGREEMENT[question["kind"]] if question and agreement else ""
    return [
        ("4.3.9", "Aggregation", aggregation),
        ("4.3.10", "Effect size and significance", tests),
        ("4.3.11.1", "Agreement between evaluators: method", method or UNMEASURED),
        ("4.3.11.2", "Its score", agreement or "Not assessed."),
        ("4.3.12.1", "Agreement with oneself: method", "Not assessed: nobody judges a screen twice."),
        ("4.3.12.2", "Its score", "Not assessed."),
    ]
