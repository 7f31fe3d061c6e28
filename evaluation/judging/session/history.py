"""The pages on which a panellist looks back: the list of their answers, and the screen that changes one."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Paginator

from evaluation.judging.rules import Rules
from evaluation.judging.session.changes import may_change, may_look_back, standing_answers
from evaluation.judging.session.display import excerpt
from evaluation.judging.session.pages import Page, contents_of, in_words, screen_page
from evaluation.models import Assignment, Judge, Judgement
from regen_core.questions import Form
from regen_core.questions.word_order import WordOrder

ANSWERS_A_PAGE = 50


def history_page(judge: Judge, rules: Rules, query: Mapping[str, str]) -> Page | None:
    """Return the page that `?answers=PAGE` or `?change=NUMBER` asks for, if it is this judge's to see."""
    if not ("answers" in query or "change" in query) or not may_look_back(judge, rules):
        return None
    answers = standing_answers(judge)
    if "change" in query and may_change(judge, rules):
        wanted = Paginator(answers, 1).get_page(query["change"])[0]
        return form_page(judge, rules, wanted.assignment)
    page = Paginator(answers, ANSWERS_A_PAGE).get_page(query.get("answers"))
    total = max(rules.expected_pairs + rules.gold_planned, page.paginator.count)
    context = {"asked": rules.questionnaire, "page": page, "saved": query.get("saved")}
    rows = [summarise(judge, rules, each) for each in page]
    progress = {"total": page.paginator.count if judge.ending == Judge.Ending.COMPLETE else total}
    return Page("answers", context | progress | {"rows": rows, "may_change": may_change(judge, rules)})


def summarise(judge: Judge, rules: Rules, judgement: Judgement) -> dict[str, Any]:
    asked = rules.questionnaire
    texts, source = contents_of(judgement.assignment, judge.study)
    if isinstance(question := asked.primary, WordOrder):
        texts = [" ".join(question.tiles(question.about(texts).bag))]
    given = [(each, in_words(each, judgement.values[each.key])) for each in asked.questions]
    return {
        "excerpt": excerpt(*texts, asked.display.shown_source(source) if texts else source),
        "given": given,
    }


def position_of(judge: Judge, assignment: Assignment) -> tuple[int, int]:
    """Return the answer's number in the list, and the page that it is on."""
    number = standing_answers(judge).filter(assignment__number__lte=assignment.number).count()
    return number, (number - 1) // ANSWERS_A_PAGE + 1


def form_page(
    judge: Judge,
    rules: Rules,
    assignment: Assignment,
    sent: Form | None = None,
    problems: Mapping[str, str] | None = None,
) -> Page:
    """Return the task's page, as one that changes its answer if it has one."""
    page = screen_page(judge, rules, assignment, sent, problems)
    if assignment.state == Assignment.State.ANSWERED:
        number, listed_on = position_of(judge, assignment)
        page.context |= {"changing": True, "number": number, "page": listed_on}
    return page


def saved_query(judge: Judge, assignment: Assignment) -> str:
    """Return the address, after the judge's path, of the list at an answer that has just been changed."""
    number, page = position_of(judge, assignment)
    return f"?answers={page}&saved={number}#answer-{number}"
