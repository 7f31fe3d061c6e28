"""Answering the page's questions about a file, in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]

GRADED = "who,model_a,model_b,preference\n" + "".join(f"j{n % 6},x,y,{'1122235'[n % 7]}\n" for n in range(70))


def test_a_scale_is_explained_and_rows_declared_independent(
    researcher, browser, live_server, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    page = browser.new_page(base_url=live_server.url, viewport={"width": 375, "height": 700})
    cookie = {"name": "sessionid", "value": researcher.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([cookie])

    def press(text):
        with page.expect_navigation():
            page.locator("main .button, main button").filter(has_text=text).first.click()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
        assert (found := Axe().run(page)).violations_count == 0, found.generate_report()

    page.goto("/analyse/")
    page.set_input_files("#file", {"name": "graded.csv", "mimeType": "text/csv", "buffer": GRADED.encode()})
    press("Analyse")
    press("1 is the first system")
    page.get_by_label("Judge", exact=True).select_option("who")
    press("Analyse")
    press("No two rows share the same item")
    assert "preferred x to y" in page.inner_text("#finding")
    assert "--column judge=who --answer 1=1+" in page.text_content("#command")
    page.close()
