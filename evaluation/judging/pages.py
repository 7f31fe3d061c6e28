"""What each of a judge's pages says. Nothing here may tell gold from a regular pair, or name a system."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evaluation.judging.answers import can_undo, right_choice, turn_of
from evaluation.judging.assignment import NoPair, assign_pair
from evaluation.judging.display import LONG_TEXT, show, show_pair
from evaluation.judging.options import Question
from evaluation.judging.prolific import return_link
from evaluation.judging.rules import Configuration, Rules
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
    Ending.NO_WORK: (
        "There is nothing left to judge",
        f"This study has all the answers that it needs. {THANKS}",
    ),
    Ending.CLOSED: ("This study has closed", f"Any answers that you gave are saved. {THANKS}"),
    Ending.NO_CONSENT: (
        "You have not taken part",
        "You did not give your consent, so we will ask nothing more.",
    ),
    Ending.SCREENED_OUT: (
        "This study is not a match",
        f"It needs judges with a different background. {THANKS}",
    ),
    Ending.FAILED_QUIZ: ("The task ends here", f"Too many of the practice answers were not right. {THANKS}"),
    Ending.FAILED_GOLD: ("The task ends here", f"Too many of our attention checks were missed. {THANKS}"),
    Ending.REMOVED: ("The task ends here", f"The researchers have ended your part in this study. {THANKS}"),
}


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
    """In their order on screen."""
    if gold := assignment.gold:
        a, b, source = gold.text_a, gold.text_b, gold.source
    else:
        [(a, b, source)] = rows.execute(TEXTS, assignment.comparison_id)
    return Texts(b, a, source) if assignment.swapped else Texts(a, b, source)


def texts_context(question: Question, texts: Texts) -> dict[str, Any]:
    return {
        "question": question,
        "texts": show_pair(texts.first, texts.second, question.mark_differences),
        "source": show(texts.source) if question.show_source and texts.source else None,
        "long": max(len(texts.first), len(texts.second)) > LONG_TEXT,
    }


def preview_context(config: Configuration, text_1: str, text_2: str, source: str = "") -> dict[str, Any]:
    """For judge/pair_preview.html, which shows an admin what judges will see."""
    return texts_context(config.question.worded(), Texts(text_1, text_2, source))


def instructions_page(rules: Rules) -> Page:
    pairs = rules.expected_pairs + rules.gold_planned
    minutes = math.ceil((pairs + rules.quiz) * rules.recruiting.seconds_per_pair / 60)
    return Page(
        "instructions", {"rules": rules, "question": rules.question, "pairs": pairs, "minutes": minutes}
    )


def intake_page(judge: Judge, rules: Rules) -> Page:
    """After a first try, the questions that still need an answer say so."""
    questions = [(question, judge.intake.get(question.name, "")) for question in rules.screening.intake]
    return Page("intake", {"questions": questions, "tried": bool(judge.intake)})


def feedback_page(judge: Judge, rules: Rules) -> Page:
    assignment = judge.assignments.get(number=judge.quiz_answers)
    assert assignment.gold is not None
    question = rules.question
    labels = {"1": question.first, "2": question.second, "tie": question.tie}
    verdict = {
        "given": labels[assignment.judgements.get().choice],
        "right": labels[right_choice(assignment.gold, assignment.swapped)],
        "reason": assignment.gold.reason,
    }
    return Page("feedback", texts_context(question, texts_of(assignment)) | verdict)


def pair_page(judge: Judge, rules: Rules, assignment: Assignment) -> Page:
    if practice := assignment.kind == Assignment.Kind.QUIZ:
        number, total = assignment.number, rules.quiz
    else:
        # Gold counts towards progress like any pair. Only an undone gold answer has already been counted.
        graded = assignment.correct is not None
        number = judge.regular_answers + judge.gold_answers + 1 - graded
        total = max(rules.expected_pairs + rules.gold_planned, number)
    place = {"practice": practice, "number": number, "done": number - 1, "total": total}
    form = {"turn": turn_of(assignment), "undo": can_undo(judge) and judge.last_answered}
    return Page("pair", texts_context(rules.question, texts_of(assignment)) | place | form)


def ending_page(rules: Rules, ending: str, judge: Judge | None = None) -> Page:
    heading, message = ENDINGS[Ending(ending)]
    code = next((code for name, code in rules.recruiting.completion_codes.items() if name == ending), None)
    link = return_link(code) if code and rules.recruiting.mode == "prolific" else None
    return Page(
        "finished", {"heading": heading, "message": message, "code": code, "link": link, "judge": judge}
    )


def current_page(judge: Judge, rules: Rules) -> Page:
    """Hands the judge a pair if they are ready for one, so the caller holds the study's lock."""
    if not judge.ending and judge.study.state != Study.State.CLOSED:
        match judge.stage:
            case Judge.Stage.INSTRUCTIONS:
                return instructions_page(rules)
            case Judge.Stage.CONSENT:
                return Page("consent", {"consent": rules.screening.consent})
            case Judge.Stage.INTAKE:
                return intake_page(judge, rules)
            case Judge.Stage.FEEDBACK:
                return feedback_page(judge, rules)
    match assign_pair(judge, rules):
        case Assignment() as assignment:
            return pair_page(judge, rules, assignment)
        case NoPair.ENDED:
            return ending_page(rules, judge.ending, judge)
        case reason:
            context = {"paused": reason == NoPair.PAUSED, "undo": can_undo(judge) and judge.last_answered}
            return Page("waiting", context, refresh=WAIT_SECONDS)
