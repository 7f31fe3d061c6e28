import json
import os
import shlex

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from evaluation.reports import uploads
from evaluation.reports.exports import export_study
from evaluation.reports.results import study_results
from regen_core.text.limits import Limits
from tests.factories import Visitor

pytestmark = pytest.mark.django_db

ODD = b"who,lm1,lm2,pick\n" + b"w1,x,<b>y,up\nw2,x,<b>y,up\nw3,<b>y,x,up\nw3,x,<b>y,down\n"
MAPPED = {"judge": "who", "system_1": "lm1", "system_2": "lm2", "choice": "pick"}
MEANT = MAPPED | {"answer:up": "1", "answer:down": "tie"}


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return tmp_path / uploads.FOLDER


def send(client, content, name="votes.csv"):
    return client.post("/analyse/", {"file": SimpleUploadedFile(name, content)})


def document(client, path, query=None):
    return json.loads(client.get(f"{path}downloads/json/", query).getvalue())


def test_a_known_file_goes_straight_to_its_results(researcher):
    path = send(researcher, b"model_a,model_b,winner\nx,y,model_b\nx,y,who knows\n").url
    page = researcher.get(path).text
    assert 'id="finding"' in page
    assert "The answer “who knows” is not a side" in page


def test_an_unknown_file_is_mapped_step_by_step(researcher, regen, tmp_path):
    path = send(researcher, ODD).url
    page = researcher.get(path).text
    assert "No column was recognised" in page
    assert "--column" not in page
    assert 'name="answer:down"' in researcher.get(path, MAPPED).text
    response = researcher.get(path, MEANT | {"drop_judges": "w2\r\n", "alpha": "0.1"})
    results = response.context["results"]
    assert [results["pairs"][0][key] for key in ("a", "a_wins", "ties", "b_wins")] == ["<b>y", 1, 1, 1]
    assert "<b>y" not in response.text
    (tmp_path / "votes.csv").write_bytes(ODD)
    done = regen(*shlex.split(response.context["command"])[1:], "--json", cwd=tmp_path)
    assert json.loads(done.stdout) == results


def test_downloads_follow_the_mapping(researcher):
    path = send(researcher, ODD).url
    assert f"{path}downloads/latex/?judge=who" in researcher.get(path, MEANT).text
    assert document(researcher, path, MEANT)["judgements"] == 4
    assert researcher.get(f"{path}downloads/json/").url == path
    assert researcher.get(f"{path}downloads/exe/", MEANT).status_code == 404


def test_an_archive_gives_its_studys_results(study, researcher):
    path = send(researcher, b"".join(export_study(study, "archive").chunks), "study.zip").url
    assert document(researcher, path) == study_results(study)
    assert 'id="bleu"' in researcher.get(path).text


@pytest.mark.parametrize(
    ("content", "query", "message"),
    [
        (b"", {}, "empty"),
        (b"%PDF-1.4", {}, "not a text file"),
        (ODD, MEANT | {"judge": "nobody"}, "Select a valid choice"),
        (ODD, MEANT | {"alpha": "5"}, "between 0 and 1"),
        (ODD, MEANT | {"drop_systems": "z"}, "no system “z”"),
    ],
)
def test_mistakes_are_explained(researcher, content, query, message):
    page = researcher.get(send(researcher, content).url, query).text
    assert message in page
    assert 'id="finding"' not in page


def test_no_file_or_a_huge_one_is_refused(researcher, monkeypatch, folder):
    assert researcher.post("/analyse/").status_code == 400
    monkeypatch.setattr(uploads, "LIMITS", Limits(unpacked_bytes=10, rows=10))
    assert "larger than 10 bytes" in send(researcher, ODD).text
    assert not folder.exists()


def test_a_file_is_its_senders_alone(study, researcher, admin_client):
    path = send(researcher, ODD).url
    for outsider in (Client(), Visitor(study).client):
        assert send(outsider, ODD).url.startswith("/login/")
        assert outsider.get(path).url.startswith("/login/")
    assert admin_client.get(path).status_code == admin_client.get(f"{path}downloads/json/").status_code == 404
    assert admin_client.post(f"{path}remove/").status_code == 404
    assert (
        admin_client.get(send(admin_client, ODD).url).status_code == researcher.get(path).status_code == 200
    )


def test_files_go_when_removed_or_a_day_old(researcher, folder):
    removed, old = send(researcher, ODD).url, send(researcher, ODD).url
    researcher.post(f"{removed}remove/")
    (left,) = folder.iterdir()
    os.utime(left, (0, 0))
    assert researcher.get(old).status_code == researcher.get(removed).status_code == 404
    assert not left.exists()


def test_a_column_of_long_texts_is_not_offered_as_answers(researcher):
    path = send(researcher, b"left,right,winner\nx,y,x\nx,y," + b"word " * 1000).url
    assert [field.label for field in researcher.get(path).context["form"].answers] == ["“x”"]


def test_a_header_alone_has_empty_results(researcher):
    assert "No judgements count." in researcher.get(send(researcher, b"left,right,winner\n").url).text
