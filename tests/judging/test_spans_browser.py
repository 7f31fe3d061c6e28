"""Marking errors in Chromium, by mouse, touch and keyboard, and with no script."""

import pytest
from playwright.sync_api import expect

from evaluation.config.presets import PRESETS
from evaluation.models import Judgement
from tests.factories import UNSCREENED, Visitor, make_study
from tests.judging.test_browser import PHONE, assert_sound

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def study_of(preset, text):
    asked = PRESETS[preset].model_dump(include={"questions"}, exclude_none=True)
    return make_study(3, ["alpha"], text=lambda *_: text, screening=UNSCREENED, **asked)


@pytest.fixture
def visit(browser, live_server):
    def open_page(path, **options):
        page = browser.new_context(**options).new_page()
        page.goto(live_server.url + path)
        return page

    return open_page


def word(page, text, within="#sentence-1"):
    return page.locator(within).get_by_text(text, exact=True)


def save(page):
    page.wait_for_timeout(600)
    page.get_by_role("button", name="Save").click()


def stored(page):
    expect(page.locator(".progress")).to_contain_text("2 of 3")
    (spans,) = Judgement.objects.get().values["errors"]
    return [(span["start"], span["end"], span["quote"], span["severity"]) for span in spans]


def test_a_mouse_drags_and_presses_and_the_marks_outlast_a_reload_and_a_refusal(visit):
    page = visit(Visitor(study_of("esa", "👩‍👩‍👧 one two <b>three four")).path)
    word(page, "two").drag_to(word(page, "one"))
    word(page, "one").click()
    for _ in range(4):  # Begun, minor, major and gone.
        word(page, "three").click()
    page.get_by_role("button", name="missing").click()
    page.reload()
    word(page, "four").click()
    save(page)
    expect(page.locator("#problems")).to_be_visible()
    expect(page.locator("#sentence-1 .major")).to_have_text(["one", " ", "two"])
    assert_sound(page)
    page.get_by_role("spinbutton").fill("40")
    save(page)
    assert stored(page) == [(6, 13, "one two", "major"), (23, 27, "four", "minor"), (None, None, "", "minor")]
    expect(page.locator(".errors li")).to_have_count(0)


def test_taps_mark_chinese_by_character(visit):
    page = visit(Visitor(study_of("mqm", "𠮷先生去图书馆。")).path, **PHONE | {"has_touch": True})
    word(page, "图").tap()
    word(page, "馆").tap()
    page.get_by_label("Category").select_option("Terminology")
    assert_sound(page)
    save(page)
    assert stored(page) == [(4, 7, "图书馆", "minor")]


def test_arrows_follow_hebrew_from_right_to_left(visit):
    page = visit(Visitor(study_of("esa", "אחת שתיים שלוש ארבע")).path)
    for key in ("Tab", "ArrowLeft", "Shift+ArrowLeft", "Space", "Space", "End", "Space", "Escape", "Tab"):
        page.keyboard.press(key)
    page.get_by_role("spinbutton").fill("40")
    save(page)
    assert stored(page) == [(4, 14, "שתיים שלוש", "major")]


def test_without_scripts_the_words_are_typed(visit):
    page = visit(Visitor(study_of("esa", "the cat and the dog")).path, java_script_enabled=False)
    page.get_by_label("Occurrence").first.fill("2")
    page.get_by_label("Wrong words").first.fill("the")
    page.get_by_label("Severity").first.select_option("major")
    save(page)
    page.get_by_role("spinbutton", name="overall").fill("40")
    save(page)
    assert stored(page) == [(12, 15, "the", "major")]


def test_the_tutorial_says_when_an_exercise_is_right(visit):
    page = visit(study_of("mqm", "Anything.").judge_path)
    right = page.locator(".success:visible")
    word(page, "New", "#exercise-2").drag_to(word(page, "York", "#exercise-2"))
    expect(right).to_have_count(0)
    word(page, "York", "#exercise-2").click()
    expect(right).to_have_count(1)
    assert_sound(page)
