"""Long texts, clips and images in Chromium."""

import pytest
from playwright.sync_api import expect

from evaluation.config.presets import PRESETS
from evaluation.models import Judgement
from tests.factories import Visitor
from tests.judging.test_browser import PHONE, assert_sound, on_pair
from tests.showing.making import image, launched, pair, recordings, zipped
from tests.showing.test_markdown import ANSWER

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]
LONG = "\n\n".join([ANSWER] * 6)


@pytest.fixture
def visit(browser, live_server):
    def open_page(study, **options):
        page = browser.new_context(**options).new_page()
        page.goto(live_server.url + Visitor(study).path)
        on_pair(page, 1)
        return page

    return open_page


def long_study(source="Plan my week."):
    files, options = pair(LONG, f"{LONG}\n\nDone.", source, format="markdown")
    return launched(files, "t.jsonl", **options)


def test_on_a_phone_one_text_shows_at_a_time_and_each_must_be_opened(visit):
    page = visit(long_study(), **PHONE, color_scheme="dark")
    answer = page.locator("form.choices button").first
    expect(page.locator("#sentence-2")).to_be_hidden()
    assert_sound(page)
    page.evaluate("scrollTo(0, 900)")
    expect(page.locator("[aria-pressed=true]")).to_be_in_viewport()
    expect(answer).to_be_in_viewport()
    answer.click()
    expect(page.locator("#sentence-2 h3").first).to_be_in_viewport()
    expect(page.get_by_text("Look at this one too")).to_be_visible()
    assert not Judgement.objects.exists()
    page.locator(".tabs [value='1']").click()
    assert page.evaluate("scrollY") == 900
    answer.click()
    on_pair(page, 2)
    expect(page.locator("#sentence-2")).to_be_hidden()


@pytest.mark.parametrize("source", ["Plan my week.", LONG])
def test_on_a_wide_screen_the_source_stays_in_view(visit, source):
    page = visit(long_study(source))
    assert_sound(page)
    page.evaluate("scrollTo(0, 1200)")
    for shown in ("#source", "#sentence-1", "#sentence-2", "form.choices"):
        expect(page.locator(shown)).to_be_in_viewport()


def test_without_scripts_every_text_is_on_the_page(visit):
    page = visit(long_study(), **PHONE, java_script_enabled=False)
    expect(page.locator("#sentence-2")).to_be_visible()
    expect(page.locator(".tabs")).to_be_hidden()


def test_no_answer_is_taken_until_each_clip_has_been_played(visit):
    asked = PRESETS["listening"].model_dump(mode="json", include={"questions", "display"})
    page = visit(launched({"c.zip": zipped(recordings())}, "c.zip", **asked))
    assert_sound(page)
    for number in (1, 2):
        for heard in (0, 1):
            page.keyboard.press("1")
            expect(page.locator("[data-says=wanted]:visible")).to_have_count(2 - heard)
            assert Judgement.objects.count() == number - 1
            page.locator("audio").nth(heard).evaluate("clip => clip.play()")
            expect(page.locator("[data-says=played]:visible")).to_have_count(heard + 1)
        page.keyboard.press("1")
        on_pair(page, number + 1)


def test_an_image_that_did_not_come_takes_no_answer(visit):
    files = {"c.zip": zipped(recordings(make=image, ending="png"))}
    page = visit(launched(files, "c.zip", display={"format": "image"}))
    assert_sound(page)
    page.route("**/media/2/2/", lambda route: route.abort())
    page.keyboard.press("1")
    on_pair(page, 2)
    page.keyboard.press("1")
    expect(page.locator("[data-says=failed]:visible")).to_have_count(1)
    assert Judgement.objects.count() == 1
