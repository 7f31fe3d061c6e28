"""The whole path: from `regen demo` to a judge's answers, the tables and the download."""

import csv
import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.servers import wait_until


@contextmanager
def demo(site):
    with site.server(command="demo") as server:
        wait_until(lambda: server.is_ready() and "Ctrl-C" in server.log, 600, every=0.5)
        yield dict(re.findall(r"^(Judge URL|Admin URL|Username|Password): +(\S+)$", server.log, re.MULTILINE))


def judge_to_the_end(page, site):
    """Prefers an original where there is one, and otherwise the first sentence."""
    originals = {text for (text,) in site.query("SELECT contents ->> 0 FROM evaluation_gold")}
    shown = []
    while not page.locator("#finished").count():
        assert not re.search(r"\b[234]g\b|gold|scrambled", re.sub(r">[^<]*</p>", "", page.inner_html("main")))
        first, second = texts = page.inner_text("#sentence-1"), page.inner_text("#sentence-2")
        shown.append(texts)
        turn = page.locator("[name=turn]").input_value()
        key = "0" if first == second else "2" if second in originals else "1"
        page.click(f"[data-key='{key}']")  # Unlike a key press, this waits until the page takes answers.
        expect(page.locator(f"[name=turn][value='{turn}']")).to_have_count(0)
    return shown


@pytest.mark.browser
def test_from_bags_of_words_to_a_sign_test(site, browser):
    with demo(site) as printed:
        page = browser.new_page()
        page.goto(printed["Judge URL"])
        page.get_by_role("button", name="Start").click()
        page.wait_for_url("**/j/**")
        shown = judge_to_the_end(page, site)
    assert len(shown) == 5 + 50 + 10
    assert (
        site.count("evaluation_output") == site.count("evaluation_output WHERE details ->> 'optimal'") == 300
    )

    with demo(site) as again:
        assert again["Password"] == printed["Password"]
        page = browser.new_page()
        page.goto(again["Admin URL"])
        page.get_by_label("Username").fill(again["Username"])
        page.get_by_label("Password").fill(again["Password"])
        page.get_by_role("button", name="Sign in").click()
        for table in ("#finding", "#counts", "#preference", "#sign-tests", "#bleu"):
            expect(page.locator(table)).to_contain_text("g")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the judgements (CSV)").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        page.goto(again["Admin URL"].split("/studies/")[0] + "/example/")
        for published in ("Horvat", "65.4", "72.9", "69.2"):
            expect(page.locator("main")).to_contain_text(published)
    for row, texts in zip(rows, shown, strict=True):
        # A running study's export does not give its gold away.
        assert (row["text_1"], row["text_2"]) == (texts if row["kind"] == "regular" else ("", ""))
    assert sum(row["counted"] == "true" for row in rows) == 50
