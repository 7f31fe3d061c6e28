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
        (ODD, MEANT | {"judge": "nobody"}, "no column “nobody”"),
        (ODD, MEANT | {"alpha": "5"}, "between 0 and 1"),
        (ODD, MEANT | {"drop_systems": "z"}, "no system “z”"),
    ],
)
def test_mistakes_are_explained(researcher, content, query, message):
    page = researcher.get(send(researcher, content).url, query).text
    assert message in page
    assert 'id="finding"' not in page


def test_no_file_an_unreadable_one_or_a_huge_one_is_refused(researcher, monkeypatch, folder):
    assert researcher.post("/analyse/").status_code == 400
    assert "empty" in send(researcher, b"").text
    assert "not a text file" in send(researcher, b"%PDF-1.4").text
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
    for left in folder.iterdir():
        os.utime(left, (0, 0))
    assert researcher.get(old).status_code == researcher.get(removed).status_code == 404
    assert not any(folder.iterdir())


def test_a_column_of_long_texts_is_not_offered_as_answers(researcher):
    path = send(researcher, b"left,right,winner\nx,y,x\nx,y," + b"word " * 1000).url
    assert [field.label for field in researcher.get(path).context["form"].answers()] == ["“x”"]


def test_a_header_alone_has_empty_results(researcher):
    assert "No judgements count." in researcher.get(send(researcher, b"left,right,winner\n").url).text


def test_signing_out_removes_the_sessions_files_and_no_others(researcher, admin_client, folder):
    send(researcher, ODD)
    kept = send(admin_client, ODD).url
    researcher.post("/logout/")
    assert {file.name.partition(".")[0] for file in folder.iterdir()} == {kept.split("/")[2]}


def test_a_file_is_parsed_only_when_it_arrives(researcher, folder):
    path = send(researcher, ODD).url
    (folder / path.split("/")[2]).write_bytes(b"")
    assert document(researcher, path, MEANT)["judgements"] == 4


def test_the_page_shows_the_encoding_and_what_each_code_was_taken_to_mean(researcher):
    content = "judge,item,model_a,model_b,winner\nj,1,né,y,B is much better\nj,2,né,y,A\n".encode("utf-16")
    page = researcher.get(send(researcher, content).url).text
    assert all(
        text in page.lower() for text in ("utf-16", "né", "the second won, by 2", "the first won, by 1")
    )


def follow_offer(client, path, label):
    (query,) = [query for text, query in client.get(path).context["offers"] if label in text]
    return f"{path.partition('?')[0]}?{query}"


def test_a_question_is_answered_by_following_an_offer(researcher):
    path = send(researcher, b"judge,item,winner\nj,1,old\nj,2,new\nj,3,new\n").url
    results = researcher.get(follow_offer(researcher, f"{path}?alpha=0.1", "new and old")).context["results"]
    assert (results["alpha"], results["pairs"][0]["a_wins"], results["pairs"][0]["b_wins"]) == (0.1, 2, 1)


def test_a_verdict_waits_until_rows_are_said_to_be_independent(researcher):
    path = send(researcher, b"left,right,winner\n" + b"x,y,y\n" * 30).url
    assert 'href="?independent=on"' in researcher.get(path).text
    assert document(researcher, path)["pairs"][0]["verdict"] == "unidentified"
    assert 'id="unnamed"' not in researcher.get(path, {"independent": "on"}).text
    assert document(researcher, path, {"independent": "on"})["pairs"][0]["verdict"] == "b_better"


def test_a_key_table_is_sent_with_the_file(researcher):
    files = {
        "file": ("scores.csv", b"rater,t1,t2\nann,1,5\nbob,2,4\n"),
        "key": ("key.csv", b"id,system\nt1,x\nt2,y\n"),
    }
    path = researcher.post("/analyse/", {name: SimpleUploadedFile(*each) for name, each in files.items()}).url
    context = researcher.get(path).context
    assert [each["mean"] for each in context["results"]["questions"][0]["systems"]] == [1.5, 4.5]
    assert context["command"] == "regen analyse scores.csv --key key.csv"
