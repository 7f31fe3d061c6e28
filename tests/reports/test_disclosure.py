"""What each export gives to an admin, a researcher and a stranger."""

import io
import json
import zipfile
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.test import Client

from evaluation.config.study import parse_config
from evaluation.judging.launch import set_state
from evaluation.judging.screening.gold import make_gold
from evaluation.judging.screening.standing import exclude_judge
from evaluation.reports.exports import EXPORTS, export_study
from evaluation.reports.results import study_results
from evaluation.site.tokens import create_token
from evaluation.studies.changes import clone_study
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from regen_core.stats.importing import analyse_file
from regen_core.text.files import Upload
from tests.factories import Visitor, make_study, sentences
from tests.studies.making import make

pytestmark = pytest.mark.django_db

GOLD = "text_1,text_2,answer,reason\n" + "".join(f"Goldright {n},Goldwrong {n},1,Goldwhy\n" for n in range(8))
GOLD_WORDS = {"Goldright", "Goldwrong", "gold-2"}
NOT_PLOTS = [
    name for name in EXPORTS if not name.endswith(("-pdf", "-svg", "scores", "spans", "comments", "answers"))
]
FILES = [
    *(f"/studies/s/downloads/{name}/" for name in NOT_PLOTS),
    *(f"/api/studies/s/export?format={name}" for name in NOT_PLOTS),
    *("/studies/s/study.toml", "/studies/s/study.zip", "/api/studies/s/bundle"),
    *("/api/studies/s/results", "/api/studies/s/progress"),
]
PAGES = [
    *(f"/studies/s/{tab}" for tab in ("", "progress/", "results/", "sentences/", "judges/", "downloads/")),
    *("/studies/", "/api/studies", "/api/studies/s"),
]
SECRET = {
    "/studies/s/downloads/csv/?secrets=true": {*GOLD_WORDS, "Typedreason"},
    "/api/studies/s/export?format=archive&secrets=true": {*GOLD_WORDS, "Typedreason", "PAYME"},
    "/studies/s/study.toml?secrets=true": {"PAYME"},
    "/studies/s/study.zip?secrets=true": {"Goldright", "Goldwrong", "PAYME"},
    "/api/studies/s/bundle?secrets=true": {"Goldright", "Goldwrong", "PAYME"},
    "/studies/s/downloads/xlsx/?identities=true": {"person-77", "Typedreason"},
    "/api/studies/s/export?identities=true": {"person-77", "Typedreason"},
}


@pytest.fixture
def study():
    """A running study with uploaded gold, a completion code, and a judge excluded for a typed reason."""
    texts = {f"{name}.txt": "\n".join(f"{line} {name}" for line in sentences(6)) for name in "ab"}
    study = make(
        texts | {"gold.csv": GOLD},
        screening={"gold_file": "gold.csv", "quiz": 5},
        recruiting={"completion_codes": {"complete": "PAYME"}},
    )
    launch_study(study)
    judges = [Visitor(study).work().judge for _ in range(3)]
    study.judges.filter(pk=judges[0].pk).update(external_id="person-77")
    exclude_judge(judges[1], "Typedreason")
    return study


@pytest.fixture
def people(study):
    def client(name, **flags):
        user = User.objects.create(username=name, **flags)
        signed_in = Client(headers={"Authorization": f"Bearer {create_token(user, 'tests')}"})
        signed_in.force_login(user)
        return signed_in

    people = SimpleNamespace(
        admin=client("ada", is_staff=True), researcher=client("rita"), stranger=client("sam")
    )
    study.researchers.add(User.objects.get(username="rita"))
    return people


def contents(data):
    """Return the text of a file, or of every file in a zip or workbook."""
    if not data.startswith(b"PK"):
        return data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        return "".join(contents(zipped.read(name)) for name in zipped.namelist())


def given_away(study, client, path):
    response = client.get(path)
    assert response.status_code == 200, path
    text = contents(response.getvalue())
    personal = [str(value) for judge in study.judges.values_list("token", "seed") for value in judge]
    secrets = {*GOLD_WORDS, "Typedreason", "PAYME", "person-77", study.token, *personal}
    return {secret for secret in secrets if secret in text}


def test_by_default_nothing_is_given_away(study, people):
    for client, paths in ((people.admin, FILES), (people.researcher, FILES + PAGES)):
        assert {path: found for path in paths if (found := given_away(study, client, path))} == {}
    assert not study.events.filter(action__startswith="exported").exists()


def test_an_admin_gets_just_what_they_ask_for_and_it_is_logged(study, people):
    assert {path: given_away(study, people.admin, path) for path in SECRET} == SECRET
    logged = study.events.filter(action__startswith="exported", actor="ada").values_list("action", flat=True)
    assert list(logged) == ["exported secrets"] * 5 + ["exported identities"] * 2


def test_nobody_else_can_ask(study, people):
    assert {people.researcher.get(path).status_code for path in SECRET} == {403}
    assert {people.stranger.get(path).status_code for path in [*SECRET, *FILES]} == {404}
    assert {Client().get(path).status_code for path in [*SECRET, *FILES]} == {302, 401}
    assert not study.events.filter(action__startswith="exported").exists()


def test_gold_comes_out_when_no_study_can_use_it(study, people):
    def archive():
        return given_away(study, people.researcher, "/studies/s/downloads/archive/")

    set_state(study, "paused")
    assert archive() == set()
    set_state(study, "closed")
    assert archive() == GOLD_WORDS
    assert "Goldright" in given_away(study, people.researcher, "/studies/s/study.zip")
    clone_study(study, "again")
    assert archive() == given_away(study, people.researcher, "/studies/s/study.zip") == set()


def test_a_bundle_without_its_gold_makes_no_study(study, people):
    def imported(query):
        zipped = io.BytesIO(people.admin.get(f"/api/studies/s/bundle{query}").getvalue())
        zipped.name = "s.zip"
        return people.admin.post("/api/studies/import", {"files": zipped, "slug": "again"})

    assert "gold.csv" in imported("").json()["detail"]
    assert imported("?secrets=true").status_code == 201


def test_withheld_gold_keeps_its_rows_and_changes_no_result(study):
    def exported(format, **options):
        return b"".join(export_study(study, format, **options).chunks)

    public, whole = (
        list(map(json.loads, exported("jsonl", secrets=on).splitlines())) for on in (False, True)
    )
    for seen, stored in zip(public, whole, strict=True):
        blanked = {"item": "withheld", "text_1": "", "text_2": ""} if stored["kind"] != "regular" else {}
        assert seen == stored | blanked | {"excluded_reason": stored["excluded_reason"].split(":")[0]}
    results = study_results(study)
    assert analyse_file(Upload("s.zip", io.BytesIO(exported("archive")))) == results
    assert analyse_file(Upload("s.csv", io.BytesIO(exported("csv"))))["left_out"] == results["left_out"]
    with pytest.raises(InputError, match="holds no secrets"):
        exported("latex", secrets=True)


def test_automatic_gold_cannot_be_made_again_from_the_published_seed():
    study, copy = make_study(slug="one"), make_study(slug="two", launch=False)
    remade = make_gold(copy, parse_config(copy.config), [])
    assert [gold.contents for gold in remade] != list(
        study.gold.order_by("id").values_list("contents", flat=True)
    )
