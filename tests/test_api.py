import csv
import io
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from evaluation.config import limits
from evaluation.models import ApiToken, Study
from evaluation.site.tokens import create_token
from evaluation.studies.launch import launch_study
from tests.factories import Visitor, sentences
from tests.studies.admin import Admin, attach
from tests.studies.making import EXAMPLE, make

pytestmark = pytest.mark.django_db


def bearing(token):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def api():
    return bearing(create_token(User.objects.create_user("ada", is_staff=True), "tests"))


@pytest.fixture
def example(api):
    """The request that the OpenAPI page offers."""
    return api.get("/api/openapi.json").json()["components"]["schemas"]["NewStudy"]["examples"][0]


def create(api, body):
    return api.post("/api/studies", body, content_type="application/json")


def test_a_study_is_created_launched_followed_and_exported(api, example):
    made = create(api, example | {"launch": False})
    assert (made.status_code, made.json()["state"]) == (201, "draft")
    assert api.get("/api/studies/news/progress").json()["judging"] is None
    assert api.post("/api/studies/news/review").json()["size"]["judgements"] == 5
    Visitor(path=api.post("/api/studies/news/launch").json()["judge_path"]).work()
    assert api.get("/api/studies/news/progress").json()["judging"]["counted"] == 1
    assert api.get("/api/studies/news/results").json()["judgements"] == 1
    table = b"".join(api.get("/api/studies/news/export").streaming_content).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    assert {row["text_1"], row["text_2"]} == {text.strip() for text in example["files"].values()}
    assert api.post("/api/studies/news/pause").json()["state"] == "paused"
    assert api.delete("/api/studies/news").status_code == 400
    assert api.delete("/api/studies/news?confirm=news").status_code == 204
    assert api.get("/api/studies").json() == []


def test_create_and_launch_warn_as_review_does(api, example):
    made = create(api, example | {"launch": False}).json()
    reviewed = api.post("/api/studies/news/review").json()["warnings"]
    assert any("unscreened" in warning["message"] or "gold" in warning["message"] for warning in reviewed)
    assert made["warnings"] == reviewed == api.post("/api/studies/news/launch").json()["warnings"]


def test_a_launched_study_is_extended(api):
    lines = sentences(40)
    files = {f"{name}.txt": "\n".join(f"{line} {name}" for line in lines) for name in "ab"}
    launch_study(study := make(files, judgements_per_pair=1))

    def add(texts):
        fields = {"system": '{"name": "c", "file": "c.txt"}', "files": attach({"c.txt": "\n".join(texts)})}
        return api.post("/api/studies/s/systems", fields)

    def extend(**more):
        return api.post("/api/studies/s/extend", more, content_type="application/json")

    Visitor(study).work()
    assert api.get("/api/studies/s").json()["status"] == "complete"
    assert add(lines[:30]).status_code == 400
    assert "shifted by a line" in add([*lines[1:], lines[0]]).json()["detail"]
    assert add(f"{line} c" for line in lines).json()["pairs"] == 80
    assert api.get("/api/studies/s/progress").json()["proposed"] == ["c"]
    launched = api.post("/api/studies/s/launch").json()
    assert (launched["systems"], launched["status"]) == (["a", "b", "c"], "running")
    Visitor(study).work(3)
    assert b"After launch we added c." in api.get("/api/studies/s/export?format=markdown").getvalue()
    assert api.post("/api/studies/s/withdraw?system=c").status_code == 400
    assert api.post("/api/studies/s/withdraw?system=c&confirm=true").json()["systems"] == ["a", "b"]
    assert api.get("/api/studies/s/export").getvalue().count(b",system withdrawn,") == 3
    assert b"later withdrew 1 further" in api.get("/api/studies/s/export?format=markdown").getvalue()
    results = api.get("/api/studies/s/results").json()
    assert (len(results["pairs"]), results["with_excluded"]) == (1, None)
    assert extend().status_code == extend(judgements_per_pair=1).status_code == 400
    assert extend(judgements_per_pair=2).status_code == extend(pairs_per_judge="all").status_code == 200
    assert api.get("/api/studies/s/progress").json()["judging"]["wanted"] == 80
    assert api.post("/api/studies/s/systems", {"system": "c"}).json()["cause"] == "system is not JSON."


def test_files_and_bundles_are_imported(api):
    files = attach(
        {path.name: path.read_bytes() for path in [*EXAMPLE.glob("*.txt"), EXAMPLE / "study.toml"]}
    )
    assert api.post("/api/studies/import", {"files": files, "launch": "true"}).json()["state"] == "running"
    zipped = b"".join(api.get("/api/studies/example/bundle").streaming_content)
    again = api.post("/api/studies/import", {"files": attach({"e.zip": zipped}), "slug": "again"}).json()
    assert (again["slug"], again["systems"]) == ("again", ["literal", "phrasal", "fluent"])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"config": {"slug": "s", "titel": "T"}}, "Did you mean “title”"),
        ({"config": ["slug"]}, "a section of keys"),
        ({"files": {"old.txt": "one"}}, "new.txt: The configuration names this file, but it was not sent."),
        ({"files": {"old.txt": "one", "new.txt": "one\ntwo"}}, "new.txt, line 2: It has 2 lines"),
        ({"files": {"old.txt": "same", "new.txt": "same"}}, "nothing to judge"),
        ({"lanch": True}, "lanch"),
    ],
)
def test_a_refusal_says_why_and_stores_nothing(api, example, change, words):
    response = create(api, example | change)
    assert response.status_code == 400
    assert words in response.json()["detail"]
    assert not Study.objects.exists()


def test_a_configuration_cannot_name_a_file_on_the_server(api):
    systems = [{"name": name, "file": str(EXAMPLE / f"{name}.txt")} for name in ("literal", "fluent")]
    response = create(api, {"config": {"slug": "s", "systems": systems}, "files": {}})
    assert "it was not sent" in response.json()["detail"]


def test_requests_that_are_broken_or_too_large(api, example, monkeypatch):
    assert create(api, "{").status_code == 400
    large = create(api, example | {"files": {"old.txt": "x" * 3_000_000}})
    assert (large.status_code, "/api/studies/import" in large.json()["detail"]) == (413, True)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    assert api.post("/api/studies/import", {"files": attach({"s.zip": "x" * 11})}).status_code == 413


def test_a_researcher_gets_neither_the_link_nor_identities(api, example):
    create(api, example)
    rita = User.objects.create_user("rita")
    Study.objects.get().researchers.add(rita)
    reader = bearing(create_token(rita, "reading"))
    assert Study.objects.get().token not in reader.get("/api/studies").content.decode()
    assert reader.get("/api/studies/news/export?identities=true").status_code == 403


def test_a_token_is_shown_once_and_ends_with_its_revocation_or_its_account():
    admin = Admin().open("/tokens/").press("Make a token", name="laptop")
    token = admin.page.get_element_by_id("token").value
    assert token not in admin.open("/tokens/").text + str(ApiToken.objects.values().get())
    assert bearing(token).get("/api/studies").status_code == 200
    assert "Never" not in admin.open("/tokens/").text
    User.objects.update(is_active=False)
    assert bearing(token).get("/api/studies").status_code == 401
    User.objects.update(is_active=True)
    admin.press("Revoke laptop")
    assert bearing(token).get("/api/studies").status_code == 401


def test_the_reference_page_loads_nothing_from_elsewhere(client):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/docs").content.decode())
    assert len(addresses) > 3
    assert all(address.startswith(("/static/", "/api/")) for address in addresses)
