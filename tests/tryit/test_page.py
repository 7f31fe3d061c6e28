import html
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User

from evaluation.generation.trying import trials
from evaluation.generation.trying.process import DIED, OVERRAN, SolvingProcess
from evaluation.studies.jobs.waiting import wait_for_jobs
from regen_core.lm import load_model, train_model
from tests.reference import FIXTURES, every_order
from tests.studies.making import CORPUS, make

pytestmark = pytest.mark.django_db
BAG = "mat the on sat cat The ."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load_model(train_model(FIXTURES / "corpus.txt", 4, tmp_path_factory.mktemp("lm") / "m.arpa").path)


@pytest.fixture(scope="module", autouse=True)
def patient_child():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "REQUEST_SECONDS", 600)  # On a busy machine it may have to compile the solver.
        yield
    trials._process.stop()


@pytest.fixture
def study(model):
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


def test_a_second_bag_is_turned_away_while_one_is_being_solved(admin_client, study, monkeypatch):
    monkeypatch.setattr(trials, "WAIT_SECONDS", 0)
    with trials._turn:
        response, cards = post(admin_client)
    assert (response.status_code, cards) == (429, [])


@pytest.mark.parametrize(("number", "error"), [(signal.SIGSTOP, OVERRAN), (signal.SIGKILL, DIED)])
def test_a_stuck_or_dead_child_is_cleared_away_and_replaced(model, monkeypatch, number, error):
    typed = {"bag": "cat the", "phrases": [], "first": "", "last": ""}
    question = {"path": str(model.path), "typed": typed, "options": {"solver": "nearest"}}
    process = SolvingProcess()
    child, folder = process._running(), Path(process._folder)
    with monkeypatch.context() as patch:
        patch.setattr(process, "_running", lambda: child)
        os.kill(child.pid, number)
        assert process.ask(question, time.monotonic() + 0.5) == {"error": error}
    assert (child.poll(), folder.exists()) == (-signal.SIGKILL, False)
    assert process.ask(question, time.monotonic() + 60)["orders"][0]["text"] == "the cat"
    child, folder = process._running(), Path(process._folder)
    child.stdin.close()  # As when the web process dies.
    assert (child.wait(30), folder.exists()) == (0, False)
    process.stop()


@pytest.mark.slow
def test_the_web_process_loads_no_solver():
    code = (
        "import django, sys; django.setup(); from evaluation.generation.trying import form;"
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
    page.get_by_role("button", name="Put in order").click(timeout=600_000)
    assert page.locator(".trial .lead").first.inner_text() == "The cat sat on the mat ."
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert Axe().run(page).response["violations"] == []
