import html
import os
import re
import subprocess
import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User

from evaluation.generation.trying import trials
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.jobs.waiting import wait_for_jobs
from regen_core.lm import load_model, train_model
from tests.reference import FIXTURES, every_order
from tests.studies.making import CORPUS, make

pytestmark = pytest.mark.django_db
BAG = "mat the on sat cat The ."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load_model(train_model(FIXTURES / "corpus.txt", 4, tmp_path_factory.mktemp("lm") / "m.arpa").path)


@pytest.fixture
def study(model, settings):
    """Its files are in a store that has no paths on a disk."""
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    systems = [
        {"name": "uploaded", "lm": "m.arpa", "long_words": 8, "long_solver": "nearest"},
        {"name": "trained", "corpus": "c.txt", "order": 2, "solver": "nearest"},
        {"name": "human", "original": True},
    ]
    files = {"m.arpa": model.path.read_bytes(), "c.txt": CORPUS, "s.txt": "The cat sat on the mat.\n"}
    return make(files, sentences={"file": "s.txt"}, systems=systems)


def post(client, **fields):
    """The response, and the words of each system's card."""
    response = client.post("/try/", {"bag": BAG, "study": "s", **fields})
    if run_next_job(long=False):
        response = client.get(response.url)
    cards = re.findall(r'<section class="card trial">(.*?)</section>', response.text, re.DOTALL)
    return response, [" ".join(html.unescape(re.sub("<.*?>", " ", card)).split()) for card in cards]


def test_shows_each_systems_order_score_time_and_proof(admin_client, study, model):
    assert trials.NOT_READY in post(admin_client)[1][1]
    wait_for_jobs(study)
    uploaded, trained = post(admin_client)[1]
    best = every_order(BAG.lower().split(), model)[0]
    assert uploaded.startswith(f"uploaded · exact proved best The cat sat on the mat . Score {best:.2f}")
    assert re.search(r"found in [\d,.]+ ms", uploaded)
    assert trained.startswith("trained · nearest not proved")


def test_a_long_bag_backs_off_as_the_system_says(admin_client, study):
    assert post(admin_client, bag=f"{BAG} old red")[1][0].startswith("uploaded · nearest")


def test_solvers_lists_and_constraints(admin_client, study):
    cards = post(admin_client, solvers=["exact", "tsp"], nbest=3, phrases="the mat\r\n", first="on")[1]
    assert [card.split()[:6] for card in cards[:2]] == [
        ["uploaded", "·", solver, "proved", "best", "on"] for solver in ("exact", "tsp")
    ]
    assert (cards[0].lower().count("the mat"), cards[1].lower().count("the mat")) == (3, 1)


def test_one_solvers_refusal_leaves_the_others_answers(admin_client, study):
    refused, answered = post(admin_client, bag=f"{BAG} " * 3, solvers=["tsp", "nearest"])[1][:2]
    assert "too large" in refused
    assert "Score" in answered


def test_only_those_who_may_see_a_study_may_use_its_models(client, study):
    assert client.get("/try/").url.startswith("/login/")
    assert post(client)[0].status_code == 302
    researcher = User.objects.create_user("researcher")
    client.force_login(researcher)
    assert "Ask an admin" in client.get("/try/").text
    response, cards = post(client)
    assert (response.status_code, cards) == (400, [])
    study.researchers.add(researcher)
    assert "proved best" in post(client)[1][0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"bag": "cat " * 61}, "this page takes 60"),
        ({"bag": " "}, "required"),
        ({"nbest": 21}, "equal to 20"),
    ],
)
def test_a_refusal_keeps_what_was_typed(admin_client, study, fields, message):
    response, cards = post(admin_client, last="kept", **fields)
    assert (response.status_code, cards) == (400, [])
    assert message in response.text
    assert 'value="kept"' in response.text


def test_typed_text_stays_text(admin_client, study):
    page = post(admin_client, bag="<b>x</b> &amp;")[0].text + post(admin_client, first="<b>")[0].text
    assert "<b>" not in page
    assert "“&lt;”" in page


def test_a_second_press_joins_the_job_and_another_bag_replaces_it(admin_client, study):
    sent = [admin_client.post("/try/", {"bag": bag, "study": "s"}).url for bag in (BAG, BAG, "cat the")]
    assert sent[0] == sent[1] != sent[2]
    assert "replaced by your next bag" in admin_client.get(sent[0]).text
    waiting = admin_client.get(sent[2]).text
    assert "No worker is running" in waiting and "cat the</textarea>" in waiting
    assert [run_next_job(long=False) for _ in range(2)] == [True, False]


def test_no_search_is_begun_once_the_time_is_up(admin_client, study, monkeypatch):
    monkeypatch.setattr(trials, "BAG_SECONDS", -1)
    assert [trials.OVERRAN in card for card in post(admin_client)[1]] == [True, True]


@pytest.mark.slow
def test_the_web_process_loads_no_solver():
    code = (
        "import django, sys; django.setup(); from evaluation.generation.trying import form;"
        "import evaluation.site.urls;"
        "form.list_installed_solvers(); print({'kenlm', 'numba', 'elkai', 'torch'} & {*sys.modules})"
    )
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=env) == "set()\n"


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_in_chromium_at_phone_width(browser, live_server, admin_client, study):
    page = browser.new_page(viewport={"width": 375, "height": 700}, bypass_csp=True)
    cookies = [
        {"name": name, "value": c.value, "url": live_server.url} for name, c in admin_client.cookies.items()
    ]
    page.context.add_cookies(cookies)
    page.goto(f"{live_server.url}/try/")
    page.get_by_label("Bag of words").fill(BAG)
    page.get_by_text("Constraints and solvers").click()
    page.get_by_label("Orders to list").fill("3")
    page.get_by_role("button", name="Put in order").click()
    page.get_by_text("Waiting for a worker").wait_for()
    assert Axe().run(page).response["violations"] == []
    assert run_next_job(long=False)
    assert page.locator(".trial .lead").first.inner_text() == "The cat sat on the mat ."
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert Axe().run(page).response["violations"] == []
