"""What a judge's pages say. Nothing here writes, tells gold from a regular pair or names a system."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evaluation.config.options import Question
from evaluation.judging.pay.prolific import pay_note, return_link
from evaluation.judging.rules import Configuration, Rules
from evaluation.judging.screening.standing import may_return
from evaluation.judging.session.answers import can_undo, right_choice, turn_of
from evaluation.judging.session.assignment import NoPair
from evaluation.judging.session.display import LONG_TEXT, show, show_pair
from evaluation.judging.session.steps import Screen
from evaluation.models import Assignment, Judge, Study, rows

Ending = Judge.Ending
WAIT_SECONDS = 5
TEXTS = """
    SELECT (SELECT text FROM evaluation_output WHERE id = pair.output_a_id),
           (SELECT text FROM evaluation_output WHERE id = pair.output_b_id),
           (SELECT source FROM evaluation_item WHERE id = pair.item_id)
    FROM evaluation_comparison pair WHERE id = %s"""
THANKS = "Thank you for your time."
ENDINGS = {
    Ending.COMPLETE: ("All done. Thank you!", "Your answers are saved."),
    Ending.NO_WORK: ("There is nothing left to judge", f"Other judges have taken all of the pairs. {THANKS}"),
    Ending.CLOSED: ("This study has closed", f"Any answers that you gave are saved. {THANKS}"),
    Ending.NO_CONSENT: (
        "You have not taken part",
        "You did not give your consent, so we will ask nothing more.",
    ),
    Ending.SCREENED_OUT: (
        "This study is not a match",
        f"It needs judges with a different background. {THANKS}",
    ),
    Ending.FAILED_QUIZ: ("The task ends here", f"Too many of the quiz answers were not right. {THANKS}"),
    Ending.FAILED_GOLD: (
        "The task ends here",
        f"Too many of the pairs with a known answer were missed. {THANKS}",
    ),
    Ending.REMOVED: ("The task ends here", f"The researchers have ended your part in this study. {THANKS}"),
}
LEFT_IN_A_PAUSE = (
    "You have stopped here",
    f"You left while the study was paused or closed. Any answers that you gave are saved. {THANKS}",
)


@dataclass
class Page:
    template: str
    context: dict[str, Any] = field(default_factory=dict)
    refresh: int | None = None


class Texts(NamedTuple):
    first: str
    second: str
    source: str


def texts_of(assignment: Assignment) -> Texts:
    """Return the texts in their order on screen."""
    if gold := assignment.gold:
        a, b, source = gold.text_a, gold.text_b, gold.source
    else:
        [(a, b, source)] = rows.execute(TEXTS, assignment.comparison_id)
    return Texts(b, a, source) if assignment.swapped else Texts(a, b, source)


def texts_context(question: Question, texts: Texts) -> dict[str, Any]:
    return {
        "question": question,
        "texts": show_pair(texts.first, texts.second, question.mark_differences, question.language),
        "source": show(texts.source) if question.show_source and texts.source else None,
        "long": max(len(texts.first), len(texts.second)) > LONG_TEXT,
    }


def preview_context(config: Configuration, text_1: str, text_2: str, source: str = "") -> dict[str, Any]:
    """Return the context of judge/pair_preview.html, which shows an admin what judges will see."""
    return texts_context(config.question.worded(), Texts(text_1, text_2, source))


def instructions_page(rules: Rules) -> Page:
    pairs = rules.expected_pairs + rules.gold_planned
    minutes = math.ceil((pairs + rules.quiz) * rules.recruiting.seconds_per_pair / 60)
    return Page(
        "instructions", {"rules": rules, "question": rules.question, "pairs": pairs, "minutes": minutes}
    )


def turned_away_page(study: Study, ending: str) -> Page:
    """Return the page for someone who comes to the study's link while it is paused, closed or full."""
    if study.state == Study.State.PAUSED:
        return Page("not_open", {"paused": True}, refresh=3 * WAIT_SECONDS)
    heading, message = ENDINGS[Ending(ending)]
    return Page("finished", {"heading": heading, "message": message})


def intake_page(judge: Judge, rules: Rules) -> Page:
    """Return the intake form, which after a first try says that answers are missing."""
    questions = [(question, judge.intake.get(question.name, "")) for question in rules.screening.intake]
    return Page("intake", {"questions": questions, "tried": bool(judge.intake)})


def feedback_page(judge: Judge, rules: Rules) -> Page:
    assignment = judge.assignments.get(number=judge.quiz_answers)
    assert assignment.gold is not None
    question = rules.question
    labels = {"1": question.first, "2": question.second, "tie": question.tie}
    verdict = {
        "given": labels[assignment.judgements.latest("revision").choice],
        "right": labels[right_choice(assignment.gold, assignment.swapped)],
        "reason": assignment.gold.reason,
    }
    return Page("feedback", texts_context(question, texts_of(assignment)) | verdict)


def undo_context(judge: Judge, rules: Rules) -> dict[str, Any]:
    return {"undo": can_undo(judge, rules) and judge.last_answered}


def pair_page(judge: Judge, rules: Rules, assignment: Assignment) -> Page:
    if quiz := assignment.kind == Assignment.Kind.QUIZ:
        label, number, total = "Quiz" if rules.quiz_pass else "Practice", assignment.number, rules.quiz
    else:
        # Gold counts towards progress like any pair.
        label, number = "Pair", judge.regular_answers + judge.gold_answers + 1
        total = max(rules.expected_pairs + rules.gold_planned, number)
    place = {"label": label, "number": number, "done": number - 1, "total": total}
    form = {"turn": turn_of(assignment), "retry": quiz and assignment.revision > 0}
    texts = texts_context(rules.question, texts_of(assignment))
    return Page("pair", texts | place | form | undo_context(judge, rules))


def ending_page(judge: Judge, rules: Rules) -> Page:
    is_open = judge.study.state != Study.State.CLOSED
    left_early = judge.ending == Ending.CLOSED and is_open
    heading, message = LEFT_IN_A_PAUSE if left_early else ENDINGS[Ending(judge.ending)]
    context = {"heading": heading, "message": message, "judge": judge}
    context["may_return"] = is_open and may_return(judge, rules) and judge.regular_answers < rules.cap
    return Page("finished", context | code_context(rules, judge.ending) | undo_context(judge, rules))


def code_context(rules: Rules, ending: str) -> dict[str, Any]:
    code = next((code for name, code in rules.recruiting.completion_codes.items() if name == ending), None)
    if code and rules.recruiting.mode == "prolific":
        return {"code": code, "link": return_link(code), "pay_note": pay_note(ending)}
    return {"code": code}


def page_for(judge: Judge, rules: Rules, screen: Screen) -> Page:
    """Return the page that shows what `next_screen` gave."""
    match screen:
        case Assignment():
            return pair_page(judge, rules, screen)
        case NoPair.ENDED:
            return ending_page(judge, rules)
        case NoPair():
            context = {"paused": screen == NoPair.PAUSED} | undo_context(judge, rules)
            return Page("waiting", context, refresh=WAIT_SECONDS)
        case Judge.Stage.CONSENT:
            return Page("consent", {"consent": rules.screening.consent})
        case Judge.Stage.INTAKE:
            return intake_page(judge, rules)
        case Judge.Stage.FEEDBACK:
            return feedback_page(judge, rules)
        case _:
            return instructions_page(rules)
