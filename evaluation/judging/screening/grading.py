"""Acting on a judge's quiz and gold answers. Callers hold the study's lock.

A gold answer has no effect while it can still be undone. If it had, a judge could watch for the effect,
and then change the answer.
"""

from copy import copy

from evaluation.judging.rules import Rules
from evaluation.judging.screening.standing import end_visit, qualify
from evaluation.models import Assignment, Judge, Study


def grade_quiz(judge: Judge, rules: Rules, correct: bool) -> None:
    """Count a quiz question after its last try, and pass or fail the judge once that is certain."""
    judge.quiz_answers += 1
    judge.quiz_misses += not correct
    if not correct:
        judge.stage = Judge.Stage.FEEDBACK
    if judge.quiz_misses > rules.quiz - rules.quiz_pass and not judge.reinstated:
        end_visit(judge, Judge.Ending.FAILED_QUIZ)
    elif judge.quiz_answers >= rules.quiz:
        qualify(judge)


def tally_gold(judge: Judge, assignment: Assignment, step: int) -> None:
    """Add a gold answer to the judge's counts with a `step` of 1, or take it out with -1."""
    judge.gold_answers += step
    judge.gold_misses += step * (not assignment.correct)


def screen_judge(judge: Judge, rules: Rules) -> None:
    """Exclude or qualify the judge on their gold counts, which must hold no answer that can be undone."""
    if not judge.gold_answers:
        return
    if judge.gold_misses > rules.misses_allowed(judge.gold_answers) and not judge.reinstated:
        end_visit(judge, Judge.Ending.FAILED_GOLD)
    elif not judge.qualified and judge.gold_answers - judge.gold_misses >= rules.gold_to_count:
        qualify(judge)


def screen_last_answer(judge: Judge, rules: Rules) -> None:
    """Make the judge's last answer final, and screen them with it."""
    judge.last_answered = 0
    screen_judge(judge, rules)


def screen_unfinished(study: Study) -> None:
    """Screen those who were still at work, as the study closes and their last answers become final."""
    rules = Rules.of(study)
    for judge in study.judges.filter(ending="", gold_answers__gt=0):
        screen_last_answer(judge, rules)


def before_last_answer(judge: Judge) -> Judge:
    """Return a copy of the judge whose gold counts leave out the answer that can still be undone."""
    earlier = copy(judge)
    if judge.gold_answers:
        for last in judge.assignments.filter(number=judge.last_answered, purpose=Assignment.Purpose.GOLD):
            tally_gold(earlier, last, -1)
    return earlier
