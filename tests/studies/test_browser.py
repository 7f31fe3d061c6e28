"""A new admin's whole job, in Chromium."""

import csv

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User
from playwright.sync_api import expect

from evaluation.models import Assignment, Study
from evaluation.studies.jobs.waiting import wait_for_jobs
from tests.factories import right_choice
from tests.studies.making import EXAMPLE

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]

PATIENCE = 30_000


@pytest.fixture
def page(browser, live_server):
    """Signed in, at phone width. A script's error or a breach of the CSP fails the test."""
    User.objects.create_user("ada", password="correct horse", is_staff=True)
    page, errors = browser.new_page(base_url=live_server.url, viewport={"width": 375, "height": 700}), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto("/studies/")
    page.fill("[name=username]", "ada")
    page.fill("[name=password]", "correct horse")
    press(page, "Sign in")
    yield page
    page.close()
    assert errors == []


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role("main").get_by_role(role, name=name).click()


def inspect(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()


def start(page, files, title):
    press(page, "New study", "link")
    page.get_by_label("Your files").set_input_files(files)
    page.get_by_label("Title").fill(title)
    press(page, "Continue")


def test_from_wmt_files_to_a_downloaded_table(page, browser, data):
    folder = data / "outputs" / "wmt22-de-en"
    systems = {name: folder / f"hyp.{name}.en" for name in ("LT22", "Online-B", "PROMT")}
    start(page, [*systems.values(), folder / "ref.A.en", folder / "src.de"], "WMT22")
    for step in ("systems", "comparison", "screening", "recruiting", "review"):
        inspect(page)
        if step == "screening":
            page.get_by_label("Start from").select_option("adequacy")
            expect(page.locator("#preview")).to_contain_text("Source")
        if step == "review":
            page.get_by_label("Pairs for each judge").fill("6")
        press(page, f"Next: {step}")
    inspect(page)
    press(page, "Launch the study")
    inspect(page)

    judge = browser.new_page()
    judge.goto(page.get_by_label("The link for judges").input_value())
    assert judge_carefully(judge) == 13
    expect(page.get_by_text("1 finished")).to_be_visible(timeout=PATIENCE)  # With no reload.

    press(page, "Results", "link")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the judgements").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "regular"]
    assert [row["counted"] for row in rows] == ["true"] * 6
    for row in rows:
        for side in "12":
            lines = systems[row[f"system_{side}"]].read_text().split("\n")
            assert row[f"text_{side}"] == lines[int(row["item"]) - 1].strip()


def judge_carefully(judge):
    """Answers gold rightly, and returns the number of answers given."""
    answers = 0
    judge.get_by_role("button").first.click()
    while judge.wait_for_selector("#finished, #sentence-1").get_attribute("id") != "finished":
        turn = judge.input_value(".choices [name=turn]")
        shown = Assignment.objects.get(number=turn.split(".")[0])
        choice = right_choice(shown) if shown.gold else "1"
        judge.click(f"[name=choice][value='{choice}']")
        judge.wait_for_selector(f".choices [name=turn][value='{turn}']", state="detached")
        answers += 1
    return answers


def test_a_step_is_saved_when_left_and_generation_is_followed_to_the_launch(page):
    start(page, [EXAMPLE / "reference.txt"], "Ordering")
    press(page, "Next: systems")
    with page.expect_navigation():
        page.get_by_label("Add outputs").set_input_files(EXAMPLE / "literal.txt")
    page.get_by_label("Name of system 1").fill("mine")
    press(page, "Word ordering", "link")
    page.get_by_label("Upload a corpus").set_input_files(EXAMPLE / "fluent.txt")
    page.get_by_text("Solver and limits").click()
    page.get_by_label("Solver", exact=True).select_option("nearest")
    inspect(page)
    press(page, "Add the system")
    press(page, "Skip to review")
    press(page, "Launch when the outputs are made")
    expect(page.get_by_text("0 of 24 outputs")).to_be_visible()
    wait_for_jobs(study := Study.objects.get())
    expect(page.get_by_label("The link for judges")).to_be_visible(timeout=PATIENCE)
    assert [system.name for system in study.systems.all()] == ["mine", "3g"]


def test_the_api_can_be_tried_from_its_page_under_the_csp(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/tokens/")
    page.get_by_label("Name of a new token").fill("trial")
    press(page, "Make a token")
    token = page.get_by_label("Your new token").input_value()
    press(page, "API reference", "link")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close", exact=True).click()
    page.locator("#operations-studies-create .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("judge_url", timeout=PATIENCE)
    assert Study.objects.get().state == "running"
