import io
import json
import subprocess
import sys
import zipfile

import pytest
from django.contrib.auth.models import User

from evaluation.reports.exports import export_study
from evaluation.reports.results import study_results
from evaluation.site.tokens import create_token
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.model_judges import upload_model_judge
from regen_core.errors import InputError
from regen_core.stats.importing import analyse_file
from regen_core.text.files import Upload
from tests.factories import UNSCREENED, Visitor, make_study
from tests.model_judges.standin import KEY

pytestmark = pytest.mark.django_db

PAGE = "/studies/test/models/"
VOTES = "item,system_1,system_2,choice\n"


@pytest.fixture
def study():
    study = make_study(3, ["a", "b"], screening=UNSCREENED, judgements_per_pair=1)
    Visitor(study).work()
    return study


@pytest.fixture
def admin(client):
    user = User.objects.create_user("admin", is_staff=True)
    client.force_login(user)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(user, 'test')}"
    return client


def upload(study, text, **options):
    return upload_model_judge(study, "m", Upload("m.csv", io.BytesIO(text.encode())), **options)[1]


def test_a_model_is_added_started_and_removed_on_the_page(study, server, admin):
    def post(action, **fields):
        return admin.post(PAGE, {"action": action, "name": "m", **fields}, follow=True).text

    settings = {"endpoint": "local", "model": "<b>", "temperature": 0, "reply_tokens": 50}
    assert "0 of 6 calls made" in post("add", **settings)
    assert "already has a model judge" in post("add", **settings)
    assert "token_cap" in post("start", token_cap="lots")
    assert "No worker has been heard from" in post("start", token_cap=50_000)
    assert run_next_job()
    page = admin.get(PAGE).text
    assert "The agreement of the model m with people is" in page
    assert "Model-assisted estimates" in page
    assert not any(hidden in page for hidden in (KEY, server.url, "<b>"))
    assert "6 answers, which would be lost" in post("remove")
    assert "No model judges this study" in post("remove", confirm="on")
    study.refresh_from_db()
    assert "model_judges" not in study.config


def test_the_api_does_the_same(study, server, admin):
    path = "/api/studies/test/models"
    added = admin.post(path, {"name": "m", "endpoint": "local", "model": "x"}, "application/json")
    assert (added.status_code, added.json()["left"]) == (201, 6)
    assert admin.post(f"{path}/start?name=m").json()["state"] == "running"
    assert admin.post(f"{path}/stop?name=m").json()["state"] == "stopped"
    assert admin.post(f"{path}/remove?name=m").status_code == 204
    admin.post(f"{path}/upload", {"name": "u", "file": io.BytesIO(f"{VOTES}1,a,b,2\n".encode())})
    assert [(each["name"], each["answered"]) for each in admin.get(path).json()] == [("u", 1)]
    assert "nothing to start" in admin.post(f"{path}/start?name=u").json()["detail"]


def test_uploaded_votes_keep_their_sides(study):
    note = upload(study, f"{VOTES}1,a,b,2\n1,b,a,1\n2,b,a,tie\n99,a,b,1\n")
    assert "3 screens" in note
    assert note.endswith("left out: 1.")
    [model] = study_results(study)["model_judges"]
    assert (model["judgements"], model["consistency"], model["length_bias"]["longer"]) == (3, 1, 2)


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_a_metrics_scores_become_votes_which_the_archive_reproduces(study, lower_is_better):
    rows = "".join(f"{item};a;0,25\n{item};b;0,75\n" for item in "123")
    upload(
        study, f"Item;System;{'M' if lower_is_better else 'Score'}\n{rows}", lower_is_better=lower_is_better
    )
    results = study_results(study)
    wins = results["pairs"][0]["a_wins" if lower_is_better else "b_wins"]
    assert results["model_judges"][0]["agreement"] == pytest.approx(wins / 3)
    archive = io.BytesIO(b"".join(export_study(study, "archive").chunks))
    assert json.loads(zipfile.ZipFile(archive).read("results.json")) == results
    assert analyse_file(Upload("archive.zip", archive)) == results


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (f"{VOTES}1,a,bb,2\n", "no system “bb”"),
        (f"{VOTES}x,a,b,2\n", "No row is about"),
        (f"{VOTES}1,a,b,2\n1,a,b,1\n", "two different votes"),
        (f"judge,{VOTES}x,1,a,b,2\ny,2,a,b,1\n", "several judges"),
        ("item,system,score\n1,a,0.5\n", "score every system"),
        ("one,two\n1,2\n", "Give it the columns"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_stores_nothing(study, text, error):
    with pytest.raises(InputError, match=f"m.csv.*{error}"):
        upload(study, text)
    assert not study.model_judges.exists()


@pytest.mark.slow
def test_the_web_process_does_not_load_the_client():
    code = (
        "import sys, django; django.setup(); import evaluation.site.urls; sys.exit('openai' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
