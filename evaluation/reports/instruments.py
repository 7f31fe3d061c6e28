"""How each kind of question is described in a methods paragraph and in the datasheet."""

from typing import NamedTuple

from regen_core.languages import Catalogue
from regen_core.languages.loading import language_name, shipped_for
from regen_core.questions import Question, Questionnaire
from regen_core.questions.label import Label
from regen_core.questions.preference import Preference
from regen_core.questions.ranking import Ranking
from regen_core.questions.rating import Rating
from regen_core.questions.spans import Spans
from regen_core.questions.text import Text
from regen_core.questions.word_order import WordOrder
from regen_core.report.prose.wording import listed

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven")
OPTIONS, RELATIVE = "Multiple-choice options", "Relative quality estimation (including ranking)"
NO_SCALE = "N/A"


class Instrument(NamedTuple):
    """`task` is a sentence on how judges answered. The rest answer the datasheet, or leave it open."""

    task: str = ""
    elicitation: str | None = None
    presentation: str = NO_SCALE
    size: int | str = NO_SCALE
    values: str = NO_SCALE


def describe_instrument(question: Question, outputs: int, catalogue: Catalogue) -> Instrument:
    """Describe how a question is answered, quoting its answers as judges saw them."""
    match question:
        case Preference():
            answers = _quoted(list(question.options.values()), catalogue)
            task = f"They could answer {listed(answers, last='or')}."
            return Instrument(task, RELATIVE, OPTIONS, len(answers), listed(answers))
        case Rating():
            return _rating(question, catalogue)
        case Ranking(best_worst=True):
            task = "They chose the best and the worst, which gives the order of each pair that has either."
            return Instrument(
                task, RELATIVE, OPTIONS, outputs, "Any output as the best, another as the worst"
            )
        case Ranking():
            task = f"They ranked the outputs, with {'ties allowed' if question.ties else 'no ties'}."
            return Instrument(task, RELATIVE, OPTIONS, outputs, f"Ranks from 1 (the best) to {outputs}")
        case Label():
            labels = listed(_quoted(question.options, catalogue))
            task = (
                f"They gave each output {'any number' if question.several else 'one'} of the labels {labels}."
            )
            return Instrument(
                task, "Output classification or labelling", OPTIONS, len(question.options), labels
            )
        case Spans():
            return _spans(question, catalogue)
        case WordOrder():
            case = "names kept their capitals" if question.capitals else "words had no initial capitals"
            task = f"They had to use each word and punctuation mark once; {case}."
            return Instrument(task, "Other: putting a bag of words in order")
        case Text(post_edit=True):
            task = "They edited each output, starting from its text."
            return Instrument(task, "Evaluation through post-editing/annotation")
        case Text():
            task = f"They {'had to' if question.required else 'could'} answer in their own words."
            return Instrument(task, "Qualitative feedback")
    return Instrument()


def _rating(question: Rating, catalogue: Catalogue) -> Instrument:
    (low, high), slider = question.scale, question.is_slider
    values = f"{low} to {high}, where {'lower' if question.lower_is_better else 'higher'} is better"
    if question.anchors:
        anchors = (f"{point}: “{catalogue.gettext(label)}”" for point, label in question.anchors.items())
        values += f" ({', '.join(anchors)})"
    control = "slider" if slider else "scale"
    task = f"They rated each output on a {control} from {values}." + " It had no starting value." * slider
    presentation = "Slider" if slider else OPTIONS
    return Instrument(task, "Direct quality estimation", presentation, len(question.points), f"From {values}")


def _spans(question: Spans, catalogue: Catalogue) -> Instrument:
    task = f"They marked each error{', and each omission,' * question.omissions} as minor or major"
    weights = "1 for a minor error and 5 for a major one"
    if question.categories:
        task += f", in one of the categories {listed(_quoted(question.categories, catalogue))}"
        weights += ", or where the category says so, 0.1 for minor punctuation and 25 for a non-translation"
    task += ", starting from errors that were marked for them" * bool(question.prefill_file)
    task += f". An output's score is its penalty: {weights} (Freitag et al., 2021)."
    return Instrument(task, "Evaluation through post-editing/annotation")


def _quoted(answers: list[str], catalogue: Catalogue) -> list[str]:
    return [f"“{catalogue.gettext(answer)}”" for answer in answers]


def describe_task(asked: Questionnaire, catalogue: Catalogue) -> str:
    """Say what a screen showed, each thing that it asked, and in which language if not English."""
    task = _describe_screen(asked, catalogue)
    if shipped_for(catalogue.language) == "en":
        return task
    origin = "was model-translated from English" if catalogue.model_translated else "was supplied by us"
    return (
        f"{task} The pages were in {language_name(catalogue.language)}, and their standard wording {origin}."
    )


def _describe_screen(asked: Questionnaire, catalogue: Catalogue) -> str:
    display, size = asked.display, asked.size
    shown = f"{NUMBERS[size]} outputs for the same {asked.item_noun}" if size > 1 else "one output at a time"
    shown += ", and its source," * display.show_source
    text = f"Judges saw {shown} without system names,{' with the screen order balanced,' * (size > 1)} and"
    if asked.orders_words:
        source = ", and its source," * display.show_source
        text = f"Judges saw the words of one {asked.item_noun}{source} as freshly shuffled tiles, and"
    marked = " The words in which the outputs differed were marked." * (
        display.mark_differences and size == 2
    )
    tasks = [
        f"“{catalogue.gettext(each.text)}” {describe_instrument(each, size, catalogue).task}".strip()
        for each in asked.questions
    ]
    if len(tasks) == 1:
        return f"{text} were asked: {tasks[0]}{marked}"
    parts = " ".join(f"({each.key}) {task}" for each, task in zip(asked.questions, tasks, strict=True))
    return f"{text} were asked {len(tasks)} questions on one screen, the first being primary. {parts}{marked}"


def screen_noun(asked: Questionnaire) -> str:
    """Return what to call the work of one screen."""
    return {0: "bag", 1: "output", 2: "comparison"}.get(asked.size, "screen")
