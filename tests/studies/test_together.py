"""Features at once: each kind of question with models, documents, a panel and a change of systems."""

import csv
import io
import json
from random import Random

import pytest
from django.urls import reverse

from evaluation.judging.rules import asked_in
from evaluation.judging.screening.deck import expected_on_screen
from evaluation.judging.screening.standing import erase_judge
from evaluation.models import Study
from evaluation.reports.bundle import export_toml
from evaluation.reports.exports import export_study, lacking_exports
from evaluation.reports.results import study_results
from evaluation.studies.changes import clone_study
from evaluation.studies.deletion import delete_study
from evaluation.studies.extending import add_system, withdraw_system
from evaluation.studies.finishing import finish_operation
from evaluation.studies.launch import launch_study
from evaluation.studies.model_judges import add_model_judge
from evaluation.studies.review import review_study
from regen_core.stats.importing.reading import analyse_file
from tests.factories import UNSCREENED, Visitor, sentences
from tests.model_judges.conftest import server  # noqa: F401
from tests.model_judges.standin import completion, texts_in
from tests.model_judges.test_calls import MODEL, run
from tests.studies.making import make, uploads

pytestmark = pytest.mark.django_db

SPANS = {"key": "errors", "kind": "spans", "text": "Mark them."}
RATING = {"key": "quality", "kind": "rating", "text": "How good?"}
KINDS = {
    "spans": [SPANS | {"categories": ["Style", "Other"]}, RATING | {"scale": [0, 100]}],
    "ranking": [{"key": "order", "kind": "ranking", "text": "Rank them."}, RATING],
    "best-worst": [{"key": "order", "kind": "ranking", "text": "Which?", "best_worst": True}],
    "grades": [{"key": "choice", "kind": "preference", "grades": 5, "both_bad": True}, SPANS],
    "labels": [{"key": "kind", "kind": "label", "text": "Which?", "options": ["x", "y"], "several": True}],
    "post-edit": [{"key": "edit", "kind": "text", "text": "Mend it.", "post_edit": True}],
}


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def study_of(questions, count=6, systems="abc", files=None, **config):
    rows = [
        [at, f"d{at // 2}", text, *(f"{text[:-1]}{' again' * more}." for more in range(1, 4))]
        for at, text in enumerate(sentences(count))
    ]
    return make(
        {"t.csv": table(["id", "doc_id", "original", *"abc"], rows)} | (files or {}),
        sentences={"file": "t.csv", "column": "original"},
        systems=[{"name": name, "file": "t.csv", "column": name} for name in systems],
        questions=questions,
        **config,
    )


def fitting(schema, random, word):
    """Some answer that follows a JSON schema."""
    if "enum" in schema:
        return random.choice(schema["enum"])
    if schema["type"] == "object":
        return {name: fitting(each, random, word) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        return [fitting(schema["items"], random, word)]
    return word if schema["type"] == "string" else 1


def answer_all(visitor, random):
    asked = asked_in(visitor.judge.study)
    while visitor.has("sentence-1"):
        before = visitor.form
        visitor.submit(**asked.fill(asked.about(visitor.texts).guess(random)))
        assert visitor.form != before


def exported(study, format):
    return b"".join(export_study(study, format).chunks)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_panel_and_a_model_judge_documents_while_systems_change(kind, server, admin_client, tmp_path):  # noqa: F811
    random = Random(0)

    def reply(request):
        assert "(context only)" in request["messages"][1]["content"]
        assert len(texts_in(request)) > 1
        schema = request["response_format"]["json_schema"]["schema"]
        answer = fitting(schema, random, "again")
        if kind == "best-worst":
            answer["order-worst"] = answer["order-best"] % 3 + 1
        return completion(json.dumps(answer))

    server.reply = reply
    config = {"panel": ["Ada Byron", "Alan Turing"], "items_for_people": 4}
    study = study_of(KINDS[kind], display={"judge_language": "es"}, **config)
    assert not {"unscreened", "few-judges"} & {each.kind for each in review_study(study).warnings}
    launch_study(study)
    lines = "\n".join(f"{text[:-1]} once again." for text in sentences(6))
    add_system(study, {"name": "late", "file": "late.txt"}, uploads({"late.txt": lines}))
    status = run(add_model_judge(study, MODEL))
    assert (status.state, status.answered) == ("done", status.total), status
    visitors = [Visitor(path=judge.path) for judge in study.judges.all()]
    for visitor in visitors:
        answer_all(visitor, random)
    withdraw_system(study, "late", confirmed=True)
    asked, visitor = asked_in(study), visitors[0]
    assert visitor.client.get(f"{visitor.path}?answers=1").status_code == 200
    visitor._take(visitor.client.get(f"{visitor.path}?change=2", follow=True))
    assert visitor.submit(**asked.fill(asked.about(visitor.texts).guess(random))).notice is None
    for page in ("", "progress/", "results/", "sentences/", "models/", "judges/", "downloads/"):
        assert admin_client.get(reverse("study", args=[study.slug]) + page).status_code == 200, page
    for format in ("csv", "scores", "spans", "comments", "training", "model-answers", "datasheet"):
        assert format in lacking_exports(study) or b"Byron" not in exported(study, format)
    (tmp_path / "archive.zip").write_bytes(exported(study, "archive"))
    again, results = analyse_file(tmp_path / "archive.zip"), study_results(study)
    assert again["model_judges"] == results["model_judges"]
    assert bool(results["model_judges"]) == (kind != "post-edit")
    launch_study(clone := clone_study(study, "copy"))
    delete_study(study, study.slug)
    assert list(Study.objects.all()) == [clone]


def test_gold_is_prefilled_like_the_outputs_and_its_decoys_are_not_graded():
    marks = table(["item", "system", "quote", "severity"], [[at, "a", "again", "major"] for at in range(30)])
    study = study_of([SPANS | {"prefill_file": "m.csv"}], 30, "a", {"m.csv": marks}, screening={"quiz": 0})
    launch_study(study)
    asked = asked_in(study)
    for gold in study.gold.all():
        [wanted] = gold.expected["errors"]
        found, decoys = wanted["spans"], wanted["decoys"]
        everything = [found[0] | {"start": 0, "end": wanted["length"]}]
        given = [found, found + decoys, decoys, everything]
        assert [asked.is_right({"errors": [each]}, gold.expected) for each in given] == [1, 1, 0, 0]
    visitor, met = Visitor(study), set()
    while len(met) < 2:
        assert visitor.page.count('value="major" selected') == 1
        met.add((assignment := visitor.assignment).purpose)
        expected = expected_on_screen(assignment, study, asked) if assignment.gold else {}
        visitor.submit(**asked.fill(asked.answer_gold(expected, Random(0), rightly=True)))


def test_conversations_are_exported_for_training_as_messages():
    question = {"role": "user", "content": "Is it raining?"}
    replies = {name: {"role": "assistant", "content": f"{name} says no."} for name in "ab"}
    row = {"id": "x"} | {name: [question, reply] for name, reply in replies.items()}
    systems = [{"name": name, "file": "t.jsonl", "column": name} for name in "ab"]
    study = make({"t.jsonl": json.dumps(row)}, systems=systems, screening=UNSCREENED)
    launch_study(study)
    Visitor(study).submit(choice="1")
    line = json.loads(exported(study, "training"))
    assert line["prompt"] == [question]
    assert [line["chosen"], line["rejected"]] == [
        [replies[line[f"{side}_system"]]] for side in ("chosen", "rejected")
    ]


def test_an_interrupted_import_of_one_system_is_finished():
    study = study_of([RATING], systems="a")
    study.systems.all().delete()
    Study.objects.update(operation=Study.Operation.IMPORT)
    study.refresh_from_db()
    finish_operation(study)
    assert study.systems.get().outputs.count() == 6


def test_a_panels_progress_leaves_out_models_items_and_withdrawn_systems(admin_client):
    study = study_of([RATING], systems="a", panel=["Ada"], items_for_people=2)
    launch_study(study)
    add_system(study, {"name": "late", "file": "late.txt"}, uploads({"late.txt": "\n".join(sentences(6))}))
    answer_all(Visitor(path=study.judges.get().path), Random(0))
    withdraw_system(study, "late", confirmed=True)
    assert ">2 of 2<" in admin_client.get("/studies/s/progress/").text.split("</table>")[0]


def test_erasing_a_panellist_takes_their_name_out_of_the_set_up():
    launch_study(study := study_of([RATING], systems="a", panel=["Ada  Byron", "Alan Turing"]))
    erase_judge(study.judges.get(external_id="Ada Byron"))
    toml = b"".join(export_toml(Study.objects.get(), secrets=True).chunks)
    assert b"Alan Turing" in toml and b"Byron" not in toml
