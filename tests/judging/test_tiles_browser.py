"""Ordering words in Chromium, by mouse, touch and keyboard, and with no script."""

import pytest
from playwright.sync_api import expect

from evaluation.models import Judgement
from tests.factories import Visitor
from tests.judging.test_browser import PHONE, assert_sound
from tests.judging.test_spans_browser import save, visit  # noqa: F401
from tests.questions.test_word_order import launched

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def start(visit, sentence, display=(), **options):  # noqa: F811
    return visit(Visitor(launched([sentence] * 2, display=dict(display))).path, **options)


def tile(page, word, within=".bag"):
    return page.locator(within).get_by_role("button", name=word, exact=True).first


def expect_built(page, words):
    expect(page.locator(".built .word")).to_have_text(words.split())


def stored(page):
    expect(page.locator("progress")).to_have_attribute("value", "1")
    return " ".join(Judgement.objects.get().values["order"])


def test_presses_drags_and_keys_build_a_sentence_that_outlasts_a_reload_and_a_refusal(visit):  # noqa: F811
    page = start(visit, "The cat saw the dog.")
    for word in ("the", "dog", "the"):
        tile(page, word).click()
    tile(page, "cat").drag_to(tile(page, "dog", ".built"), target_position={"x": 3, "y": 20})
    expect_built(page, "the cat dog the")
    tile(page, "dog", ".built").click()
    expect_built(page, "the cat the")
    page.get_by_role("button", name="Start again").click()
    for _ in range(2):
        page.get_by_role("button", name="Undo", exact=True).click()
    page.reload()
    expect_built(page, "the cat dog the")
    save(page)
    expect(page.locator(".errorlist")).to_contain_text("Missing: “.” “saw”")
    assert_sound(page)
    page.keyboard.type(". ")
    page.keyboard.press("Backspace")
    page.keyboard.type("sa ")
    for key in ("ArrowUp", *["Shift+ArrowLeft"] * 2, "ArrowRight", "Shift+ArrowRight", "ArrowDown", "Space"):
        page.keyboard.press(key)
    expect_built(page, "the cat saw the dog .")
    page.wait_for_timeout(600)
    for _ in range(2):
        page.keyboard.press("Enter")
    assert stored(page) == "the cat saw the dog ."
    expect(page.locator(".bag button")).to_have_count(6)


def test_a_finger_taps_and_drags_from_right_to_left(visit):  # noqa: F811
    page = start(visit, "ذهب الولد صباحا", {"judge_language": "ar"}, has_touch=True, **PHONE)
    for word in ("الولد", "صباحا"):
        tile(page, word).tap()
    loose, first = tile(page, "ذهب").bounding_box(), tile(page, "الولد", ".built").bounding_box()
    touch = page.context.new_cdp_session(page)
    for step, box, across in (
        ("Start", loose, 0.5),
        ("Move", first, 0.1),
        ("Move", first, 0.9),
        ("End", None, 0),
    ):
        points = [{"x": box["x"] + across * box["width"], "y": box["y"] + 20}] if box else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{step}", "touchPoints": points})
    expect_built(page, "ذهب الولد صباحا")
    assert tile(page, "ذهب", ".built").bounding_box()["x"] > tile(page, "الولد", ".built").bounding_box()["x"]
    assert_sound(page)


def test_without_a_script_the_sentence_is_typed(visit):  # noqa: F811
    page = start(visit, "We don't know.", java_script_enabled=False)
    page.get_by_label("Type the sentence").fill("we don't know.")
    save(page)
    assert stored(page) == "we don 't know ."
