"""The judge's pages in Chromium."""

import time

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
        page.wait_for_timeout(600)
        return page

    return open_page


def on_pair(page, number):
    """Wait for that pair, and then as long as a very quick reader would."""
    expect(page.locator("label[for=progress]")).to_contain_text(f" {number} of")
    page.wait_for_timeout(600)


def presser(page, how):
    """Return a function that presses where the first answer's button now is."""
    box = page.locator("form button").first.bounding_box()
    spot = box["x"] + 20, box["y"] + 20
    return {
        "key": lambda: page.keyboard.press("1"),
        "click": lambda: page.mouse.click(*spot),
        "tap": lambda: page.touchscreen.tap(*spot),
    }[how]


def press_twice(page, how, gap):
    press = presser(page, how)
    start = time.monotonic()
    press()
    time.sleep(max(start + gap / 1000 - time.monotonic(), 0))
    press()


def choices():
    return [each.values["choice"] for each in Judgement.objects.order_by("id").all()]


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
    assert 5_000 < sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 20_000
    requests.clear()
    on_pair(page, 1)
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


@pytest.mark.parametrize("how", ["key", "click", "tap"])
def test_a_second_press_never_answers_the_next_pair(start, how):
    study = make_study(screening=UNSCREENED, text=lambda at, _: f"Text {at}.")
    page = start(study, has_touch=how == "tap", **PHONE)
    for answers, gap in enumerate((60, 150, 300, 450), 1):
        press_twice(page, how, gap)
        on_pair(page, answers + 1)
        assert len(choices()) == answers


@pytest.mark.parametrize("how", ["click", "tap"])
def test_without_scripts_a_new_page_ignores_presses_for_half_a_second(start, how):
    """The clock is set by hand, so that no tap is sent while one page replaces another: that can hang."""
    study = make_study(screening=UNSCREENED, text=lambda at, _: f"Text {at}.")
    page = start(study, java_script_enabled=False, has_touch=how == "tap", **PHONE)
    chromium, press = page.context.new_cdp_session(page), presser(page, how)
    chromium.send("Animation.enable")
    set_clock = "time => document.getAnimations().forEach(each => each.currentTime = time)"
    chromium.send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.reload()
    for milliseconds in (0, 500):
        page.evaluate(set_clock, milliseconds)
        press()
        on_pair(page, 1)
    assert choices() == []
    page.evaluate(set_clock, 600)
    press()
    on_pair(page, 2)
    assert choices() == ["1"]


@pytest.mark.parametrize(("key", "scripts"), [("1", True), ("Enter", True), ("Enter", False)])
def test_a_held_key_answers_once(start, key, scripts):
    page = start(make_study(screening=UNSCREENED), java_script_enabled=scripts)
    page.keyboard.press("Tab")
    for _ in range(20):
        page.keyboard.down(key)
        time.sleep(0.06)
    page.keyboard.up(key)
    on_pair(page, 2)
    assert choices() == ["1"]


def test_a_press_just_as_a_slow_page_arrives_is_ignored_aloud_and_a_quick_reader_is_not(start):
    page = start(make_study(screening=UNSCREENED))
    page.route("**/j/**", lambda route: (time.sleep(0.8), route.continue_()), times=1)
    page.evaluate(
        """new MutationObserver((_, observer) => {
            observer.disconnect();
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "2", bubbles: true}));
        }).observe(document.body, {childList: true})"""
    )
    page.keyboard.press("1")
    expect(page.locator("#connection")).to_contain_text("was not recorded")
    for number in range(2, 7):
        on_pair(page, number)
        page.keyboard.press("0")
    on_pair(page, 7)
    assert choices() == ["1"] + ["tie"] * 5


def test_keys_do_not_answer_while_someone_types(start):
    page = start(make_study(screening=UNSCREENED))
    fields = "<input class=t><textarea class=t></textarea><p class=t contenteditable>.</p>"
    page.evaluate("html => document.querySelector('main').insertAdjacentHTML('beforeend', html)", fields)
    for field in page.locator(".t").all():
        field.press_sequentially("120")
    page.get_by_label("Answer with keys").press("2")
    on_pair(page, 2)
    assert choices() == ["2"]


@pytest.mark.parametrize(("status", "told"), [(404, "error 404"), (200, "Another page"), (None, "is slow")])
def test_an_answer_that_meets_a_proxys_page_or_silence_is_kept_and_the_judge_told(start, status, told):
    page, held = start(make_study(screening=UNSCREENED), **PHONE), []
    page.route(
        "**/j/**",
        lambda route: route.fulfill(status=status, body="<main>No</main>") if status else held.append(route),
    )
    page.keyboard.press("2")
    expect(page.locator("#connection")).to_contain_text(told)
    banner, button = (page.locator(each).first.bounding_box() for each in ("#connection", ".choices button"))
    assert banner["y"] + banner["height"] < button["y"]
    for route in held:
        route.continue_()
    page.unroute("**/j/**")
    on_pair(page, 2)
    assert choices() == ["2"] and page.inner_text("#connection") == ""
    assert page.get_by_role("button", name="Undo").bounding_box()["height"] >= 44


def test_a_notice_outlasts_the_waiting_pages_checks(start):
    study = make_study(screening=UNSCREENED)
    page = start(study)
    page.keyboard.press("1")
    on_pair(page, 2)
    set_state(study, "paused")
    page.get_by_role("button", name="Undo").click()
    with page.expect_response("**/j/**"):
        page.get_by_role("button", name="Check now").click()
    page.wait_for_timeout(200)
    expect(page.locator("#notice")).to_contain_text("your answer stands")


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
    wrong = "1" if page.inner_text("#sentence-1") == page.inner_text("#sentence-2") else "0"
    page.keyboard.press(wrong)
    expect(page.locator("#retry")).to_be_visible()
    assert_sound(page)
    page.locator(f"[data-key='{wrong}']").click()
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
