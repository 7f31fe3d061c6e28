"""Each kind of question, from stored answers to results, examples, exports and statements."""

import csv
import io
import json
import re
from random import Random
from typing import NamedTuple

import openpyxl
import pytest

from evaluation.judging.observations import iter_answers
from evaluation.judging.rules import asked_in
from evaluation.judging.screening.standing import exclude_judge
from evaluation.judging.simulation.scripted import Script, answer_one, run_judge
from evaluation.models import Judgement
from evaluation.reports.bundle import export_toml
from evaluation.reports.exports import export_study, lacking_exports
from evaluation.reports.methods import describe_methods
from evaluation.reports.results import study_results
from regen_core.errors import InputError
from regen_core.questions.orders import arrange
from regen_core.stats.importing import ImportOptions, analyse_file
from tests.factories import UNSCREENED, make_study
from tests.reports.test_disclosure import contents
from tests.reports.test_exports import exported, unpacked, upload

pytestmark = pytest.mark.django_db

RATING = {"key": "fluency", "kind": "rating", "text": "Fluent?", "labels": ["Bad", "Good"]}
ERRORS = {"key": "errors", "kind": "rating", "text": "Errors?", "scale": [0, 100], "lower_is_better": True}
CHOICE = {"key": "best", "kind": "preference"}
RANKING = {"key": "order", "kind": "ranking", "text": "Rank them."}
LABEL = {"key": "fault", "kind": "label", "text": "Faults?", "options": ["=ok", "1", "unused"]}
COMMENT = {"key": "why", "kind": "text", "text": "Why?", "required": True}
EDIT = {"key": "edit", "kind": "text", "text": "Mend it.", "post_edit": True}


class Kind(NamedTuple):
    """`said` is in the methods paragraph, and `form` in the datasheet. `lacks` are the exports refused."""

    questions: list
    said: str
    form: str
    lacks: str
    bleu: bool = False


KINDS = {
    "rating": Kind(
        [RATING], "scale from 1 to 5, where higher is better (1: “Bad”", "Direct", "comments training"
    ),
    "criteria": Kind([RATING, ERRORS], "0 to 100, where lower is better", "Slider", "comments training"),
    "grades": Kind(
        [CHOICE | {"grades": 5, "both_bad": True}], "“Both are bad”", "Relative", "scores comments", True
    ),
    "ranking": Kind([RANKING], "three outputs for the same prompt", "Ranks from 1", "comments", True),
    "best-worst": Kind(
        [RANKING | {"best_worst": True}], "best and the worst", "Relative", "scores comments", True
    ),
    "labels": Kind([LABEL | {"several": True}], "any number of the labels", "labelling", "comments training"),
    "edits": Kind([EDIT], "edited each output", "post-editing", "scores training"),
    "mix": Kind(
        [ERRORS, CHOICE, RANKING, LABEL, COMMENT, EDIT], "6 questions on one screen", "Qualitative", "", True
    ),
}


def judged(questions, judges=3, count=4, **config):
    """A simulated study in which each system is better than the one before."""
    config = {"screening": UNSCREENED, "display": {"item_noun": "prompt"}} | config
    study = make_study(count, questions=questions, judgements_per_pair=judges, simulated=True, **config)
    strengths = {system.id: 1.5 * (system.position - 1) for system in study.systems.all()}
    for seed in range(judges):
        run_judge(study, Script("perfect", Random(seed), asked_in(study), strengths), seed)
    return study


def answered(questions, *judges, **config):
    """One item and the systems a and b. Each judge gives their values for that order."""
    config |= {"screening": UNSCREENED, "judgements_per_pair": len(judges), "display": {"outputs": 2}}
    study = make_study(1, ("a", "b"), questions=questions, simulated=True, **config)
    study.items.update(source="Say it.")

    def shown(value, order):
        if isinstance(value, list):
            return arrange(value, order)
        return {"1": "2", "2": "1"}.get(value, value) if order == "10" else value

    for values in judges:
        run_judge(study, lambda turn, given=values: {key: shown(given[key], turn.order) for key in given})
    return study


def rows_of(study, format, **options):
    return list(csv.DictReader(io.StringIO(exported(study, format, **options).decode(), newline="")))


def verdicts(results):
    figures = ("verdict", "panel_verdict", "panel_holm_p", "clustered_p", "difference", "b_wins", "both_bad")
    return {
        (question["key"], pair["a"], pair["b"], pair.get("label"), name): pair.get(name)
        for question in results["questions"]
        for pair in question["pairs"]
        for name in figures
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_goes_through_the_whole_chain(kind, admin_client):
    study = judged(kind.questions)
    exclude_judge(study.judges.earliest("id"), "asleep")
    results, files = study_results(study), unpacked(study)
    assert analyse_file(upload(study, "archive")) == json.loads(files["results.json"]) == results
    assert (results["item_noun"], bool(results["bleu"])) == ("prompt", kind.bleu)
    assert set(lacking_exports(study)) == {"model-answers", "spans", *kind.lacks.split()}
    assert len(rows_of(study, "csv")) >= Judgement.objects.count()
    for format in ("csv", "jsonl", "xlsx") if results["sample"]["judgements"] else ():
        again = analyse_file(upload(study, format))
        assert verdicts(again) == pytest.approx(verdicts(results))
        assert again["signature"].split("|")[1] == results["signature"].split("|")[1]
        assert (again["left_out"], again["source"]["invalid"]) == (results["left_out"], 0)

    methods, screens = describe_methods(study, results), study.tasks.count()
    assert kind.said in methods
    assert re.search(f"with {2 * screens} of its {3 * screens} planned", methods)
    assert "by side of the screen" not in methods or kind.questions != [RANKING]
    assert kind.form in files["datasheet.md"]
    assert files["datasheet.md"].count("4.3.7 Verbatim") == len(kind.questions)
    assert "whose answers count.** 2\n" in files["datasheet.md"]
    assert "sentence" not in methods + files["datasheet.md"]

    page = admin_client.get("/studies/test/results/").text
    assert "Results appear here" not in page
    for question in kind.questions:
        assert (
            "Prompt <bdi>" in admin_client.get("/studies/test/sentences/", {"question": question["key"]}).text
        )
    for link in re.findall(
        r'href="(/studies/test/downloads/[^"]+(?<!pdf)/)"', admin_client.get("/studies/test/downloads/").text
    ):
        assert admin_client.get(link).status_code == 200, link


@pytest.mark.parametrize("questions", [[RATING, COMMENT], [RANKING], [EDIT]])
def test_a_study_with_no_answers_has_every_page(questions, admin_client):
    study = make_study(2, questions=questions, screening=UNSCREENED)
    assert "Results appear here" in admin_client.get("/studies/test/results/").text
    assert "No answer to this question" in admin_client.get("/studies/test/sentences/").text
    assert analyse_file(upload(study, "archive")) == study_results(study)


def test_scores_have_the_agreed_columns_and_read_back():
    study = judged([RATING, ERRORS])
    rows, results = rows_of(study, "scores"), study_results(study)
    assert list(rows[0])[:7] == ["judge", "item", "system", "question", "score", "kind", "counted"]
    own = [int(row["score"]) for row in rows if (row["system"], row["question"]) == ("bravo", "errors")]
    assert results["questions"][1]["systems"][1]["mean"] == pytest.approx(sum(own) / 12)
    assert verdicts(analyse_file(upload(study, "scores"))) == pytest.approx(verdicts(results))
    part = analyse_file(
        upload(study, "scores"), ImportOptions(where=["question=errors"], drop_systems=["alpha"])
    )
    assert [(each["lower_is_better"], len(each["pairs"])) for each in part["questions"]] == [(True, 1)]
    with pytest.raises(InputError, match="does not have judges compare"):
        export_study(study, "training")


def test_both_bad_is_kept_apart_with_no_further_column():
    rows = rows_of(answered([CHOICE | {"both_bad": True}], {"best": "both_bad"}, {"best": "tie"}), "csv")
    assert [(row["choice"], row["winner"]) for row in rows] == [("both_bad", "both_bad"), ("tie", "tie")]
    assert list(rows[0])[-2:] == ["seconds", "simulated"]


def test_words_stand_beside_their_votes_and_stay_text(admin_client):
    values = {"best": "2", "why": "=1+1 <b>", "edit": ["a cat", "one dog"]}
    study = answered([CHOICE, COMMENT, EDIT], values, text=lambda index, _: ["a cat", "a dog"][index])
    comment, *edits = rows_of(study, "comments")
    assert (comment["written"], comment["answers"]) == ("'=1+1 <b>", "best: b over a")
    found = {row["systems"]: (row["edit_distance"], row["word_edit_distance"]) for row in edits}
    assert found == {"a": ("0", "0"), "b": ("3", "1")}
    (vote,) = rows_of(study, "csv")
    assert (vote["written_why"], vote[f"written_edit_{vote['choice']}"]) == ("'=1+1 <b>", "one dog")
    sheet = openpyxl.load_workbook(io.BytesIO(exported(study, "xlsx"))).active
    assert [cell.data_type for row in sheet for cell in row if cell.value == "=1+1 <b>"] == ["s"]
    page = admin_client.get("/studies/test/sentences/", {"system": "b", "find": "1+1"}).text
    assert re.search("b over a.*=1\\+1 &lt;b&gt;.*edit distance 3.*<mark>one</mark> dog", page, re.DOTALL)


def test_words_about_secret_gold_are_withheld():
    study = judged([CHOICE, EDIT], judges=1, screening={"quiz": 2})
    study.simulated = False
    assert {answer.purpose for answer in iter_answers(study)} > {"regular"}
    assert {row["kind"] for row in rows_of(study, "comments")} == {"regular"}
    assert "quiz" in {row["kind"] for row in rows_of(study, "comments", secrets=True)}
    assert {row["written_edit_1"] for row in rows_of(study, "csv") if row["kind"] != "regular"} == {""}


@pytest.mark.parametrize(
    ("question", "votes", "lead"),
    [
        (CHOICE, ["2", "2", "1", "tie", "1"], 0.25),
        (RANKING, [[2, 1], [2, 1], [1, 2], [1, 1], [1, 2]], 0.25),
        (ERRORS, [[9, 1], [5, 4], [0, 1], [7, 7], [0, 99]], 2),
    ],
)
def test_training_pairs_follow_the_votes_that_count(question, votes, lead):
    study = answered(
        [question], *({question["key"]: vote} for vote in votes), text=lambda index, _: "xy"[index]
    )
    assert exported(study, "training") == b""
    exclude_judge(study.judges.latest("id"), "asleep")
    line = json.loads(exported(study, "training"))
    assert list(line.items())[:8] == [
        *(("prompt", "Say it."), ("chosen", "y"), ("rejected", "x"), ("margin", 0.25)),
        *(("chosen_votes", 2), ("rejected_votes", 1), ("ties", 1), ("mean_lead", lead)),
    ]


def test_examples_of_scores_and_labels_come_in_order(admin_client):
    study = make_study(
        3, ("a",), questions=[ERRORS, LABEL], judgements_per_pair=2, simulated=True, screening=UNSCREENED
    )
    for turn in range(2):
        scores, labels = (
            {"1": (50, 50), "2": (0, 20), "3": (99, 39)},
            {"1": "11", "2": ("1", "=ok"), "3": ("=ok",) * 2},
        )
        run_judge(
            study,
            lambda on, at=turn, s=scores, w=labels: {
                "errors": [s[on.item.key][at]],
                "fault": [w[on.item.key][at]],
            },
        )

    def listed(**query):
        return "".join(
            re.findall(r"Item <bdi>(\d)", admin_client.get("/studies/test/sentences/", query).text)
        )

    assert [listed(show=show) for show in ("best", "worst", "split")] == ["213", "312", "32"]
    assert [listed(question="fault", show=show) for show in ("best", "label-2", "split")] == ["32", "12", "2"]


def test_a_panel_is_described_and_its_names_stay_out():
    study = make_study(1, questions=[RATING], panel=["Firstname", "Secondname"])
    for judge in study.judges.all():
        study.judges.filter(pk=judge.pk).update(stage="judging", started_at=study.launched_at, qualified=True)
        answer_one(judge, lambda turn: {"fluency": [3]})
    files = unpacked(study)
    assert "A fixed panel of 2 was given every output" in files["methods.md"]
    assert "could go back and change" in files["datasheet.md"]
    assert (
        "Firstname" not in contents(exported(study, "archive")) + b"".join(export_toml(study).chunks).decode()
    )
    assert "Firstname" in unpacked(study, identities=True)["study.toml"]
    assert b"Firstname" in b"".join(export_toml(study, secrets=True).chunks)
