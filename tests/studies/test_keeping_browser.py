"""What was typed survives a refusal, a step link and an expired sign-in, in Chromium."""

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from evaluation.models import Study
from evaluation.studies.launch import launch_study
from tests.studies.making import make
from tests.studies.test_browser import inspect, press

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def page(browser, live_server):
    """Signed in, at phone width, with a draft."""
    make({"a.txt": "a one\na two\n", "b.txt": "b one\nb two\n"})
    User.objects.create_user("ada", password="correct horse", is_staff=True)
    page, errors = browser.new_page(base_url=live_server.url, viewport={"width": 375, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto("/studies/s/setup/screening/")
    page.fill("[name=username]", "ada")
    page.fill("[name=password]", "correct horse")
    press(page, "Sign in")
    page.get_by_text("Consent", exact=True).click()
    page.get_by_label("Consent text").fill("I agree.")
    yield page
    page.close()
    assert errors == []


def screening():
    return Study.objects.get().config["screening"]


def test_a_refusal_opens_its_field_and_a_step_link_does_not_discard_the_rest(page):
    page.get_by_text("Pass marks").click()
    page.get_by_label("Right answers to pass").fill("9")
    press(page, "Next")
    expect(page.get_by_label("Right answers to pass")).to_be_focused()
    expect(page.get_by_label("Right answers to pass")).to_be_in_viewport()
    inspect(page)
    press(page, "Systems", "link")
    expect(page.get_by_label("Consent text")).to_have_value("I agree.")
    page.get_by_label("Right answers to pass").fill("4")
    press(page, "Systems", "link")
    assert page.url.endswith("/systems/")
    assert (screening()["consent"], screening()["quiz_pass"]) == ("I agree.", 4)


def test_an_expired_sign_in_is_renewed_over_the_form_which_keeps_its_text_and_file(page):
    gold = {"name": "g.csv", "mimeType": "text/csv", "buffer": b"text_1,text_2,answer\ngood one,one good,1\n"}
    page.get_by_label("Upload a table").set_input_files(gold)
    Session.objects.all().delete()
    page.get_by_role("button", name="Next").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Username").fill("ada")
    dialog.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("do not match")
    inspect(page)
    dialog.get_by_label("Password").fill("correct horse")
    with page.expect_navigation(url="**/recruiting/"):
        page.keyboard.press("Enter")
    assert (screening()["consent"], screening()["gold_file"]) == ("I agree.", "g.csv")


def test_a_form_stays_when_it_cannot_be_taken_and_leaving_it_asks_first(page):
    page.context.set_offline(True)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    launch_study(Study.objects.get())
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text("launched meanwhile")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Studies").click(no_wait_after=True)
    expect(page.get_by_label("Consent text")).to_have_value("I agree.")
    assert asked == ["beforeunload"]
