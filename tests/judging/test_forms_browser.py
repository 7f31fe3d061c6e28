"""Screens that are forms, in Chromium."""

import pytest
from playwright.sync_api import expect

from evaluation.judging.capacity import panel_links
from tests.factories import Visitor
from tests.judging.test_browser import PHONE, assert_sound, on_pair
from tests.judging.test_forms import BETTER, EDIT, FORM, LABEL, LIKERT, RANKING, SLIDER, stored, study_of

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def visit(browser, live_server):
    def open_page(study, path=None, **options):
        page = browser.new_context(**options).new_page()
        page.goto(live_server.url + Visitor(study, path).path)
        return page

    return open_page


def save(page):
    page.wait_for_timeout(600)
    page.get_by_role("button", name="Save").click()


def test_digits_go_from_question_to_question_at_once_and_typing_answers_nothing(visit):
    page = visit(study_of(*FORM))
    page.keyboard.type("472\n012\n1 or 2")
    page.reload()
    expect(page.locator("[type=range]")).to_have_value("72")
    on_pair(page, 1)
    page.get_by_role("textbox").press("Control+Enter")
    on_pair(page, 2)
    assert stored() == [
        {"fluency": [4], "meaning": [72], "faults": [["Grammar", "<Style>"]], "why": "1 or 2"}
    ]
    assert page.locator(".ask :checked").count() == 0 and page.get_by_role("spinbutton").input_value() == ""
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("textbox")).to_have_value("1 or 2")


def test_a_rank_that_is_taken_leaves_its_first_text_unanswered(visit):
    page = visit(study_of(RANKING | {"ties": False}))
    on_pair(page, 1)
    page.keyboard.type("121\n")
    expect(page.get_by_role("group", name="Text 1")).to_be_focused()
    page.keyboard.press("3")
    save(page)
    on_pair(page, 2)
    assert stored() == [{"rank": [3, 2, 1]}]


@pytest.mark.parametrize("scripts", [True, False])
def test_an_untouched_slider_is_no_answer_and_its_middle_is_one(visit, scripts):
    page = visit(study_of(LIKERT, SLIDER), java_script_enabled=scripts, **PHONE)
    page.get_by_role("radio", name="2").check()
    save(page)
    expect(page.get_by_role("group", name="meaning")).to_be_focused()
    if scripts:
        page.locator("[type=range]").click()
    else:
        page.get_by_role("spinbutton").fill("50")
    save(page)
    on_pair(page, 2)
    assert stored() == [{"fluency": [2], "meaning": [50]}]


def test_a_screen_that_arrives_in_place_brings_its_script_and_stylesheet(visit):
    page = visit(study_of(LIKERT, SLIDER, screening={"quiz_pass": 0}))
    for _ in range(2):  # No gold is rightly put in the middle of the scale.
        page.get_by_role("radio", name="3").check()
        page.get_by_role("spinbutton").fill("50")
        with page.expect_response("**/j/**"):
            save(page)
        expect(page.locator(".notice.warning")).to_be_visible()
    page.reload()
    assert "form.js" not in page.content()
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("[type=range]")).to_be_visible()
    expect(page.locator(".slider")).to_have_css("display", "grid")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_kind_and_a_panellists_pages_are_accessible_on_a_phone(visit, scheme):
    wide = LIKERT | {"key": "wide", "scale": [0, 10], "labels": ["Not at all", "Wholly"]}
    ends = RANKING | {"key": "ends", "best_worst": True}
    kinds = [BETTER | {"grades": 7, "both_bad": True}, wide, RANKING, ends, LABEL | {"key": "one"}, EDIT]
    study = study_of(*kinds, *FORM, panel=["Ada"])
    page = visit(study, panel_links(study)["Ada"], color_scheme=scheme, **PHONE)
    page.keyboard.type("12")
    save(page)
    expect(page.locator("#problems")).to_be_visible()
    assert_sound(page)
    for ask in page.locator(".ask:has(.tile)").all():
        ask.locator("input").first.check()
    page.locator("[name=ends-worst]").last.check()
    for box in page.get_by_role("spinbutton").all():
        box.fill("9")
    save(page)
    page.get_by_role("link", name="My answers").click()
    page.get_by_role("link", name="Change answer 1").click()
    page.get_by_role("textbox", name="Why?").fill("On reflection.")
    save(page)
    expect(page.locator("#saved")).to_be_in_viewport()
    assert_sound(page)
    assert [each["why"] for each in stored()] == ["On reflection."]
