"""Building a questionnaire beside its live preview, in Chromium."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from evaluation.models import Study
from tests.studies.making import EXAMPLE
from tests.studies.test_browser import inspect, page, press, start  # noqa: F401

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_the_preview_follows_the_editor_which_outlasts_its_sign_in(page):  # noqa: F811
    start(page, sorted(EXAMPLE.glob("*.txt")), "Mine")
    press(page, "Comparison", "link")
    preview = page.locator("#preview")
    page.get_by_label("Start from").select_option("ratings")
    expect(preview).to_contain_text("Flawless")
    expect(page.get_by_text("Which systems meet?")).to_be_hidden()
    page.get_by_label("Another question").select_option("label")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_label("Question", exact=True).nth(2)).to_be_focused()
    page.keyboard.type("What tone has it?")
    page.get_by_label("Its name in results").nth(1).fill("truth")
    page.get_by_label("Options").fill("Warm\nCold")
    expect(preview).to_contain_text("Cold")
    inspect(page)
    page.get_by_text("Instructions, language").click()
    page.get_by_label("Outputs on a screen").fill("2")
    expect(page.get_by_text("Which systems meet?")).to_be_visible()

    Session.objects.all().delete()
    page.get_by_role("button", name="Move up question 3").click()
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill("correct horse")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Question", exact=True).nth(1)).to_have_value("What tone has it?")
    assert "questions" not in Study.objects.get().config
    press(page, "Recruiting", "link")
    assert [each["key"] for each in Study.objects.get().config["questions"]] == [
        "fluency",
        "label",
        "truth",
    ]
