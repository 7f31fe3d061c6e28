"""The judge's pages in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from evaluation.judging.launch import set_state
from evaluation.models import Judgement
from tests.factories import UNSCREENED, Visitor, make_study, reasons, walk_away

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]

WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
PHONE = {"viewport": {"width": 375, "height": 700}}


@pytest.fixture
def start(browser, live_server):
    def open_page(study, **options):
        page = browser.new_context(**options).new_page()
        page.goto(live_server.url + study.judge_path)
        page.get_by_role("button", name="Start").click()
        page.wait_for_url("**/j/**")
        return page

    return open_page


def on_pair(page, number):
    expect(page.locator("label[for=progress]")).to_contain_text(f" {number} of")


def choices():
    return list(Judgement.objects.order_by("id").values_list("choice", flat=True))


def assert_sound(page):
    assert [each["id"] for each in Axe().run(page, options=WCAG_AA).response["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_first_pair_is_light_and_each_further_one_is_one_round_trip(browser, live_server):
    page, requests = browser.new_page(), []
    study = make_study(screening=UNSCREENED)
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(live_server.url + Visitor(study).path, wait_until="networkidle")
    sizes = [request.sizes() for request in requests]
    assert len(requests) <= 3
    assert 5_000 < sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 30_000
    requests.clear()
    for number, key in enumerate("120", 2):
        page.keyboard.press(key)
        on_pair(page, number)
    assert len(requests) == 3 and choices() == ["1", "2", "tie"]


def test_the_keyboard_alone_answers_and_undoes_and_the_keys_can_be_turned_off(start):
    page = start(make_study(screening=UNSCREENED))
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    on_pair(page, 2)
    expect(page.locator(".progress")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    on_pair(page, 1)
    page.get_by_label("Answer with keys").uncheck()
    page.keyboard.press("2")
    page.get_by_role("button", name="indistinguishable").click()
    on_pair(page, 2)
    assert choices() == ["1", "tie"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_click_a_reload_and_the_back_button_store_one_answer(start, scripts):
    page = start(make_study(screening=UNSCREENED), java_script_enabled=scripts)
    page.get_by_role("button", name="Sentence 2 is more").dblclick()
    on_pair(page, 2)
    page.reload()
    page.go_back()
    on_pair(page, 2)
    assert choices() == ["2"]


def test_a_dropped_connection_keeps_the_answer_and_retries(start):
    page = start(make_study(screening=UNSCREENED))
    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.locator("#connection")).to_contain_text("Your answer is kept")
    page.keyboard.press("1")
    page.context.set_offline(False)
    on_pair(page, 2)
    assert choices() == ["2"]


def test_an_unsent_answer_outlives_its_tab(start):
    page = start(make_study(screening=UNSCREENED))
    context, address = page.context, page.url
    context.set_offline(True)
    page.keyboard.press("0")
    expect(page.locator("#connection")).to_be_visible()
    page.close()
    context.set_offline(False)
    (page := context.new_page()).goto(address)
    on_pair(page, 2)
    assert choices() == ["tie"]


def test_the_waiting_page_finds_a_freed_pair_by_itself(start):
    study = make_study(1, ("alpha", "bravo"), judgements_per_pair=1, screening=UNSCREENED)
    holder = Visitor(study)
    page = start(study)
    expect(page.locator("#waiting")).to_be_visible()
    assert_sound(page)
    walk_away(holder)
    page.get_by_role("button", name="Sentence 1 is more").click()
    expect(page.locator("#finished")).to_be_visible()
    assert reasons(study) == {"": 1}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_step_is_accessible_on_a_phone(browser, live_server, scheme):
    intake = [{"name": "native", "text": "Native?", "options": ["Yes", "No"], "required": False}]
    screening = {"consent": "We store your answers.", "intake": intake, "quiz_pass": 0}
    study = make_study(screening=screening, question={"mark_differences": True})
    page = browser.new_context(color_scheme=scheme, **PHONE).new_page()
    page.goto(live_server.url + study.judge_path)
    for heading in ("Compare pairs", "Your consent", "About you"):
        expect(page.locator("h1")).to_contain_text(heading)
        assert_sound(page)
        page.locator("form button").first.click()
    on_pair(page, 1)
    assert_sound(page)
    same = page.inner_text("#sentence-1") == page.inner_text("#sentence-2")
    page.keyboard.press("1" if same else "0")
    expect(page.locator("h1")).to_have_text("Not quite")
    assert_sound(page)
    set_state(study, "closed")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#finished")).to_be_visible()
    assert_sound(page)


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("BBC: הממשלה אישרה היום את התקציב החדש.", "rtl"),
        ("政府今天批准了新的预算" * 8 + "。", "ltr"),
        ("First paragraph.\n\n1. A point\n2. https://example.org/" + "long" * 60, "ltr"),
        ("<img src=x onerror=document.title='run'> &amp; </p><b>{{ 7 }}", "ltr"),
    ],
)
@pytest.mark.parametrize("marked", [False, True])
def test_any_text_is_shown_as_it_is(start, text, direction, marked):
    question = {"mark_differences": marked, "show_source": True}
    study = make_study(
        1, ("alpha", "bravo"), text=lambda at, _: f"{text} {at}", screening=UNSCREENED, question=question
    )
    study.items.update(source=text)
    page = start(study, **PHONE)
    assert {page.inner_text(f"#sentence-{side}") for side in "12"} == {f"{text} 0", f"{text} 1"}
    assert page.inner_text("#source") == text
    assert page.get_attribute("#sentence-1", "dir") == direction
    assert sorted(page.locator("mark").all_inner_texts()) == ["0", "1"][: 2 * marked]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
