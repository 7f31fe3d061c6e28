"""A researcher's way through the results, in Chromium at phone width."""

import pytest
from axe_playwright_python.sync_playwright import Axe

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_from_results_to_sentences_to_an_upload_and_a_plan(researcher, browser, live_server, pytestconfig):
    page = browser.new_page(base_url=live_server.url, viewport={"width": 375, "height": 700})
    cookie = {"name": "sessionid", "value": researcher.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([cookie])

    def follow(selector):
        with page.expect_navigation():
            page.locator(selector).first.click()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
        assert (found := Axe().run(page)).violations_count == 0, found.generate_report()

    page.goto("/studies/test/downloads/")
    follow(".tabs >> text=Results")
    follow("#bars a")
    assert page.locator("article").count() == 4

    page.goto("/analyse/")
    page.set_input_files("#file", pytestconfig.rootpath / "fixtures/judgements-mturk.csv")
    follow("main button")
    page.get_by_label("Choice", exact=True).select_option("Answer.better")
    follow("#mapping button")
    page.click("#mapping > summary")
    page.get_by_label("cannot say").select_option("A tie")
    follow("#mapping button")
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert download.value.suggested_filename == "judgements-mturk-simulated-results.md"
    assert "| baseline | new | 1 | 1 | 5 | 7 |" in download.value.path().read_text()

    page.goto("/plan/?sentences=20")
    page.get_by_label("Systems", exact=True).fill("3")
    follow("main button")
    assert page.inner_text("#finding").startswith("20 sentences and 300 judgements give")
    page.close()
