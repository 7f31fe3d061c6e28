"""Screens of every kind of question, as a browser without JavaScript sends them."""

import re

import pytest

from evaluation.judging.launch import set_state
from evaluation.judging.rules import Rules
from evaluation.judging.session.pages import preview_page
from evaluation.judging.session.rendering import render_page
from evaluation.models import Judgement
from regen_core.languages.loading import shipped
from tests.factories import UNSCREENED, Visitor, make_study

LIKERT = {"key": "fluency", "kind": "rating", "text": "How fluent is it?"}
SLIDER = {"key": "meaning", "kind": "rating", "text": "How much meaning is kept?", "scale": [0, 100]}
LABEL = {"key": "faults", "kind": "label", "text": "What is wrong?", "options": ["Grammar", "<Style>"]}
RANKING = {"key": "rank", "kind": "ranking", "text": "Rank the texts."}
BETTER = {"key": "better", "kind": "preference"}
REASON = {"key": "why", "kind": "text", "text": "Why?"}
EDIT = {"key": "edit", "kind": "text", "text": "Correct it.", "post_edit": True}
FORM = [LIKERT, SLIDER, LABEL | {"several": True}, REASON]


def study_of(*questions, **config):
    return make_study(3, questions=list(questions), **{"screening": UNSCREENED} | config)


def stored():
    return [each.values for each in Judgement.objects.filter(undone_at=None).order_by("id")]


def checked(visitor):
    return re.findall(r'name="([^"]+)" value="([^"]+)" checked', visitor.page)


def faulted(visitor):
    return re.findall(r'id="ask-([^"]+)-problem"', visitor.page)


@pytest.mark.parametrize(
    ("question", "values"),
    [
        (LIKERT, ["1", "2", "3", "4", "5"]),
        (LABEL, ["Grammar", "&lt;Style&gt;"]),
        (BETTER | {"grades": 5, "both_bad": True}, ["1:2", "1:1", "tie", "2:1", "2:2", "both_bad"]),
    ],
)
def test_a_lone_choice_takes_one_press(question, values):
    visitor = Visitor(study_of(question))
    assert re.findall(f'<button name="{question["key"]}" value="([^"]+)"', visitor.page) == values
    assert "form.js" not in visitor.page


def test_the_plain_preference_loads_nothing_more():
    page = Visitor(make_study(3, screening=UNSCREENED)).page
    assert re.findall(r"/static/([\w.]+)", page) == ["regen.css", "judge.js"]


@pytest.mark.parametrize("paused", [False, True])
def test_a_missing_answer_is_pointed_out_and_the_rest_is_kept(paused):
    study = study_of(*FORM)
    visitor = Visitor(study)
    assert checked(visitor) == [] and 'name="meaning" min="0" max="100" value=""' in visitor.page
    if paused:
        set_state(study, "paused")
    visitor.submit(meaning="70", faults=["Grammar", "<Style>"], why="</textarea>")
    assert faulted(visitor) == ["fluency"] and stored() == []
    assert checked(visitor) == [("faults", "Grammar"), ("faults", "&lt;Style&gt;")]
    assert 'value="70"' in visitor.page and "\n&lt;/textarea&gt;</textarea>" in visitor.page
    visitor.submit(fluency="4", meaning="0", faults="-")
    assert stored() == [{"fluency": [4], "meaning": [0], "faults": [[]], "why": ""}]


def test_an_incomplete_form_from_an_old_tab_fills_in_no_other_screen():
    visitor = Visitor(study_of(LIKERT, LABEL))
    old = visitor.form
    visitor.submit(fluency="4", faults="Grammar").send(old | {"fluency": "2"})
    assert "out of date" in visitor.notice and checked(visitor) == []


def test_an_untouched_ranking_is_no_answer_and_undo_shows_the_ranks():
    visitor = Visitor(study_of(RANKING | {"ties": False}))
    assert faulted(visitor.submit()) == ["rank-1", "rank-2", "rank-3"]
    assert faulted(visitor.submit(**{"rank-1": 1, "rank-2": 1, "rank-3": 2})) == ["rank-2"]
    ranks = {"rank-1": "3", "rank-2": "1", "rank-3": "2"}
    assert checked(visitor.submit(**ranks)) == []
    assert dict(checked(visitor.undo())) == ranks


def test_questions_about_an_output_stand_with_it_and_a_post_edit_starts_from_it():
    visitor = Visitor(study_of(BETTER, LIKERT, EDIT))
    parts = visitor.page.split("</section>")
    names = [set(re.findall(r'name="((?:better|fluency|edit)[^"]*)"', part)) for part in parts]
    assert names == [{"fluency-1", "edit-1"}, {"fluency-2", "edit-2"}, {"better"}]
    assert tuple(re.findall(r"\n(.*)</textarea>", visitor.page)) == visitor.texts


@pytest.mark.parametrize(
    "questions", [[LIKERT], FORM, [RANKING], [RANKING | {"best_worst": True}], [BETTER, EDIT]]
)
def test_a_preview_shows_the_questions_and_adds_nothing_to_a_form_around_it(questions):
    asked = Rules.of(study_of(*questions)).questionnaire
    page = render_page(preview_page(asked, ["Some text."] * asked.size), shipped("en"))
    assert all(question.text in page for question in asked.questions)
    assert "form.css" in page and not re.search("<form|<script| name=", page)


def test_a_missed_quiz_ranking_is_explained_for_each_text():
    visitor = Visitor(make_study(questions=[RANKING], display={"outputs": 2}, screening={"quiz_pass": 0}))
    for _ in range(2):
        visitor.submit(**{"rank-1": 1, "rank-2": 1})
    assert re.findall(r'"row">(Text \d)</th><td dir="auto">(.*?)<', visitor.page) == [
        ("Text 1", "rank 1"),
        ("Text 2", "rank 1"),
    ]
