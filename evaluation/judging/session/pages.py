"""What a judge's pages say. Nothing here writes, tells gold from a regular task or names a system."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evaluation.judging.pay.prolific import pay_note, return_link
from evaluation.judging.rules import Rules
from evaluation.judging.screening.deck import expected_on_screen
from evaluation.judging.screening.standing import may_return
from evaluation.judging.session.answers import can_undo, turn_of
from evaluation.judging.session.assignment import NoTask
from evaluation.judging.session.changes import may_look_back, screens_answered
from evaluation.judging.session.contents import contents_of, prefilled_form
from evaluation.judging.session.display import direction, is_long, show, with_differences
from evaluation.judging.session.documents import Context, contexts_of
from evaluation.judging.session.fields import fields_of, takes_one_press
from evaluation.judging.session.steps import Screen
from evaluation.models import Assignment, Judge, Study
from evaluation.storage.media import media_path
from regen_core.languages import phrase
from regen_core.questions import Form, Question, Questionnaire
from regen_core.questions.word_order import WordOrder
from regen_core.text.media import media_kind

Ending = Judge.Ending
#: Gives the address of a clip or an image from its place on screen, 0 being the source's, and its text.
Address = Callable[[int, str], str]
WAIT_SECONDS = 5
THANKS, SAVED = phrase("Thank you for your time."), phrase("Any answers that you gave are saved.")
ENDS_HERE = phrase("The task ends here")
#: A heading, then the sentences under it.
ENDINGS = {
    Ending.COMPLETE: (phrase("All done. Thank you!"), phrase("Your answers are saved.")),
    Ending.NO_WORK: (
        phrase("There is nothing left to judge"),
        phrase("Other judges have taken all of the work."),
        THANKS,
    ),
    Ending.CLOSED: (phrase("This study has closed"), SAVED, THANKS),
    Ending.NO_CONSENT: (
        phrase("You have not taken part"),
        phrase("You did not give your consent, so we will ask nothing more."),
    ),
    Ending.SCREENED_OUT: (
        phrase("This study is not a match"),
        phrase("It needs judges with a different background."),
        THANKS,
    ),
    Ending.FAILED_QUIZ: (ENDS_HERE, phrase("Too many of the quiz answers were not right."), THANKS),
    Ending.FAILED_GOLD: (
        ENDS_HERE,
        phrase("Too many of the questions with a known answer were missed."),
        THANKS,
    ),
    Ending.REMOVED: (ENDS_HERE, phrase("The researchers have ended your part in this study."), THANKS),
}
BARRED = phrase("You took part in an earlier study, so you cannot take part in this one.")
LEFT_IN_A_PAUSE = (
    phrase("You have stopped here"),
    phrase("You left while the study was paused or closed."),
    SAVED,
    THANKS,
)


@dataclass
class Page:
    """`later` gives the part of the context that is slow to make, once the study's lock has been let go."""

    template: str
    context: dict[str, Any] = field(default_factory=dict)
    refresh: int | None = None
    later: Callable[[], dict[str, Any]] = dict


def texts_context(
    asked: Questionnaire, texts: Sequence[str], source: str, contexts: Sequence[Context], address: Address
) -> dict[str, Any]:
    """Render a screen's texts. `contexts`, if there are any, are the source's and then each output's."""
    if isinstance(question := asked.primary, WordOrder) and texts:
        tiles = question.tiles(question.about(texts).bag)
        bag = {"tiles": tiles, "bag_direction": direction(texts[0], asked.display.language)}
        return texts_context(asked, [], source, contexts, address) | bag
    display, source = asked.display, asked.display.shown_source(source)
    shown, long = [], []
    for place, text in enumerate([source, *texts]):
        before, after = contexts[place] if contexts and (place or source) else ([], [])
        before, after = ([each for each in side if not media_kind(each)] for side in (before, after))
        where = address(place, text) if media_kind(text) else ""
        language = display.language if place else ""
        one = show(text, language, markdown=display.format == "markdown", address=where)
        shown.append(replace(one, before=before, after=after) if before or after else one)
        long.append(is_long(text, before + after))
    return {
        "asked": asked,
        "contents": texts,
        "texts": with_differences(shown[1:]) if display.mark_differences else shown[1:],
        "source": shown[0] if source else None,
        "long": any(long[1:]),
        "long_source": long[0],
        "in_context": any(each.before or each.after for each in shown),
    }


def texts_later(assignment: Assignment, study: Study, asked: Questionnaire) -> Callable[[], dict[str, Any]]:
    texts, source = contents_of(assignment, study)

    def render() -> dict[str, Any]:
        contexts = contexts_of(assignment, study, asked.display.context)
        return texts_context(asked, texts, source, contexts, lambda at, _: f"media/{assignment.number}/{at}/")

    return render


def form_context(
    asked: Questionnaire,
    sent: Form | None = None,
    problems: Mapping[str, str] | None = None,
    prefilled: Form | None = None,
) -> dict[str, Any]:
    return {
        "fields": fields_of(asked, sent, problems or {}, prefilled or {}),
        "one_press": takes_one_press(asked),
    }


def preview_page(
    asked: Questionnaire,
    texts: Sequence[str],
    source: str = "",
    contexts: Sequence[Context] = (),
    slug: str = "",
) -> Page:
    """Return the part of a page that shows an admin what judges will see."""
    shown = texts_context(asked, texts, source, contexts, lambda _, text: media_path(slug, text))
    return Page("preview", shown | form_context(asked))


def instructions_page(rules: Rules) -> Page:
    asked, screens = rules.questionnaire, rules.expected_pairs + rules.gold_planned
    minutes = math.ceil((screens + rules.quiz) * rules.recruiting.seconds_per_pair / 60)
    context = {"rules": rules, "asked": asked, "screens": screens, "minutes": minutes}
    return Page("instructions", context | {"one_press": takes_one_press(asked)})


def turned_away_page(study: Study, ending: str) -> Page:
    """Return the page for someone who comes to the study's link while it is paused, closed or full.

    Only the writers of its sentences are screened out as early as this.
    """
    if ending == Ending.SCREENED_OUT:
        return Page("finished", {"heading": ENDINGS[Ending.SCREENED_OUT][0], "sentences": [BARRED, THANKS]})
    if study.state == Study.State.PAUSED:
        return Page("not_open", {"paused": True}, refresh=3 * WAIT_SECONDS)
    heading, *sentences = ENDINGS[Ending(ending)]
    return Page("finished", {"heading": heading, "sentences": sentences})


def intake_page(judge: Judge, rules: Rules) -> Page:
    """Return the intake form, which after a first try says that answers are missing."""
    questions = [(question, judge.intake.get(question.name, "")) for question in rules.screening.intake]
    return Page("intake", {"questions": questions, "tried": bool(judge.intake)})


def in_words(question: Question, value: Any) -> list[str]:
    """Put a value, or an expected one, into words: for each output if the question is asked of each."""
    if not question.per_output:
        return [question.describe(value)]
    return ["" if entry is None else question.describe_entry(entry) for entry in value]


def feedback_page(judge: Judge, rules: Rules) -> Page:
    assignment = judge.assignments.get(number=judge.quiz_answers)
    assert assignment.gold is not None
    asked, given = rules.questionnaire, assignment.judgements.latest("revision").values
    expected = expected_on_screen(assignment, judge.study, asked)
    misses = [
        (
            question,
            in_words(question, given[question.key]),
            in_words(question, expected[question.key]),
        )
        for question in asked.graded(expected)
        if not question.is_right(given[question.key], expected[question.key])
    ]
    verdict = {"misses": misses, "reason": assignment.gold.reason}
    return Page("feedback", verdict, later=texts_later(assignment, judge.study, asked))


def going_back_context(judge: Judge, rules: Rules) -> dict[str, Any]:
    return {
        "undo": can_undo(judge, rules) and judge.last_answered,
        "has_answers": may_look_back(judge, rules),
    }


def screen_page(
    judge: Judge,
    rules: Rules,
    assignment: Assignment,
    sent: Form | None = None,
    problems: Mapping[str, str] | None = None,
) -> Page:
    """Return the task's page, filled in with what was `sent`, or else with any earlier answer to it."""
    asked = rules.questionnaire
    if sent is None and (assignment.revision or assignment.state == Assignment.State.ANSWERED):
        sent = asked.fill(assignment.judgements.latest("revision").values)
    prefilled = prefilled_form(assignment, judge.study, asked) if sent is None else None
    if quiz := assignment.purpose == Assignment.Purpose.QUIZ:
        number, total = assignment.number, rules.quiz
    else:
        # Gold counts towards progress like any task.
        number = screens_answered(judge, rules) + 1
        total = max(rules.expected_pairs + rules.gold_planned, number)
    place = {"rules": rules, "quiz": quiz, "number": number, "done": number - 1, "total": total}
    turn = {"turn": turn_of(assignment), "retry": quiz and assignment.revision > 0}
    form = form_context(asked, sent, problems, prefilled) | {"seen_before": sent is not None}
    later = texts_later(assignment, judge.study, asked)
    return Page("screen", place | turn | form | going_back_context(judge, rules), later=later)


def ending_page(judge: Judge, rules: Rules) -> Page:
    is_open = judge.study.state != Study.State.CLOSED
    left_early = judge.ending == Ending.CLOSED and is_open
    heading, *sentences = LEFT_IN_A_PAUSE if left_early else ENDINGS[Ending(judge.ending)]
    context = {"heading": heading, "sentences": sentences, "judge": judge}
    context["may_return"] = is_open and may_return(judge, rules) and judge.regular_answers < rules.cap
    return Page("finished", context | code_context(rules, judge.ending) | going_back_context(judge, rules))


def code_context(rules: Rules, ending: str) -> dict[str, Any]:
    code = next((code for name, code in rules.recruiting.completion_codes.items() if name == ending), None)
    if code and rules.recruiting.mode == "prolific":
        return {"code": code, "link": return_link(code), "pay_note": pay_note(ending)}
    return {"code": code}


def page_for(judge: Judge, rules: Rules, screen: Screen) -> Page:
    """Return the page that shows what `next_screen` gave."""
    match screen:
        case Assignment():
            return screen_page(judge, rules, screen)
        case NoTask.ENDED:
            return ending_page(judge, rules)
        case NoTask():
            context = {"paused": screen == NoTask.PAUSED} | going_back_context(judge, rules)
            return Page("waiting", context, refresh=WAIT_SECONDS)
        case Judge.Stage.CONSENT:
            return Page("consent", {"asked": rules.questionnaire, "consent": rules.screening.consent})
        case Judge.Stage.INTAKE:
            return intake_page(judge, rules)
        case Judge.Stage.FEEDBACK:
            return feedback_page(judge, rules)
        case _:
            return instructions_page(rules)
