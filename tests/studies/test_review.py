import re

import pytest
from django.urls import reverse

from evaluation.studies.launch import launch_study
from evaluation.studies.review import review_study
from regen_core.errors import InputError
from tests.factories import Visitor
from tests.studies.admin import Admin
from tests.studies.making import EXAMPLE, make, outputs_of

pytestmark = pytest.mark.django_db

LINES = {path.stem: path.read_text().splitlines() for path in EXAMPLE.glob("*.txt")}
SYSTEMS = ["literal", "phrasal", "fluent"]


def draft(changed=None, **config):
    files = {f"{name}.txt": "\n".join(lines) + "\n" for name, lines in (LINES | (changed or {})).items()}
    systems = [{"name": name, "file": f"{name}.txt"} for name in SYSTEMS]
    return make(files, systems=systems, **{"sentences": {"file": "reference.txt"}, **config})


def messages(study, kind):
    review = review_study(study)
    return [each.message for each in review.refusals + review.warnings if each.kind == kind]


def slipped(lines, at):
    return [*lines[:at], *lines[at + 1 :], "The end."]


def test_sound_files_raise_no_warning():
    assert review_study(draft()).warnings == []


@pytest.mark.parametrize(
    ("kind", "name", "lines", "words"),
    [
        (
            "shifted",
            "phrasal",
            slipped(LINES["phrasal"], 10),
            "“phrasal” looks shifted by a line.* 11.*missing",
        ),
        ("shifted", "literal", ["text", *LINES["literal"][:-1]], "“literal” looks shifted.* 2.*spare"),
        ("shifted", "reference", slipped(LINES["reference"], 0), "The original sentences look shifted"),
        ("repeated", "fluent", LINES["literal"], "“literal” and “fluent” are the same throughout"),
        ("repeated", "fluent", LINES["reference"], "“fluent” is the same as the original sentences"),
        ("empty", "fluent", ["", *LINES["fluent"][1:]], r"“fluent” has 1 empty output \(sentence 1\)"),
        ("recognisable", "phrasal", [line.lower() for line in LINES["phrasal"]], "“phrasal”.*no capital"),
        ("recognisable", "fluent", [f"'{line}'" for line in LINES["fluent"]], "“fluent”.*quotation marks"),
        ("recognisable", "fluent", [line.replace(".", " .") for line in LINES["fluent"]], "“fluent”.*space"),
    ],
)
def test_a_planted_fault_is_named_once(kind, name, lines, words):
    (message,) = messages(draft({name: lines}), kind)
    assert re.search(words, message)


def test_rows_out_of_line_stop_the_launch_until_the_admin_says_they_are_right():
    study = draft({"phrasal": slipped(LINES["phrasal"], 10)})
    with pytest.raises(InputError, match="`aligned = true` for the system “phrasal”"):
        launch_study(study)
    admin = Admin().open(reverse("study-review", args=["s"]))
    assert "Launch the study" not in admin.text
    admin.press("I have checked: the rows are right").press("Launch the study")
    assert admin.study.state == "running"
    assert [system.get("aligned") for system in admin.study.config["systems"]] == [None, True, None]


def test_review_shows_consent_intake_and_the_gold_file():
    files = {"a.txt": "Hi.", "b.txt": "Hello.", "g.csv": "text_1,text_2,answer\nDay good.,Good day.,2\n"}
    intake = [{"name": "native", "text": "Native speaker?", "options": ["Yes", "No"], "accept": ["Yes"]}]
    make(files, screening={"consent": "I take part freely.", "intake": intake, "gold_file": "g.csv"})
    text = Admin().open(reverse("study-review", args=["s"])).text
    for words in ("I take part freely.", "goes on only with Yes", "with 1 question", "Day good."):
        assert words in text


def test_tokenised_uploads_are_shown_as_generated_texts_are():
    files = {"s.txt": "he is n't in texas .", "a.txt": "he is n't in texas ."}
    systems = [{"name": "a", "file": "a.txt"}, {"name": "original", "original": True}]
    study = make(files, systems=systems, sentences={"file": "s.txt", "tokenised": True})
    assert outputs_of(study) == {"1": ["he isn't in texas."] * 2}


def test_the_one_system_with_capitals_is_the_one_that_stands_out():
    lowered = {name: [line.lower() for line in LINES[name]] for name in SYSTEMS[:2]}
    (message,) = messages(draft(lowered), "recognisable")
    assert message.startswith("Judges could recognise “fluent”: 0%")


def test_a_study_with_nothing_to_make_gold_from_is_called_unscreened():
    assert "add original sentences" in messages(draft(sentences={}), "unscreened")[0]


def test_the_size_is_what_the_launched_study_asks_of_judges():
    options = {"sentences": {"file": "reference.txt", "sample": 4}, "recruiting": {"seconds_per_pair": 36}}
    study = draft({"fluent": LINES["literal"]}, judgements_per_pair=2, **options)
    size = review_study(study).size
    launch_study(study)
    judges = [Visitor(study).work().judge for _ in range(size.judges)]
    answers = sum(each.regular_answers + each.gold_answers + each.quiz_answers for each in judges)
    assert (size.pairs, size.identical) == (study.tasks.count(), 4)
    assert size.judgements == sum(judge.regular_answers for judge in judges) == 16
    assert size.cost == pytest.approx(answers / 100 * 12)


@pytest.mark.parametrize(("column", "cell", "warned"), [("", "", True), (",source", ",Bonjour.", False)])
def test_gold_that_alone_has_no_source_text_is_warned_of(column, cell, warned):
    files = {"a.txt": "Hi.", "b.txt": "Hello.", "s.txt": "Salut."}
    files["gold.csv"] = f"text_1,text_2,answer{column}\nGood day.,Day good.,1{cell}\n"
    sections = {"sentences": {"source_file": "s.txt"}, "screening": {"gold_file": "gold.csv"}}
    study = make(files, question={"preset": "adequacy"}, **sections)
    assert ["no source text" in message for message in messages(study, "gold")] == [True] * warned


def test_automatic_gold_under_a_question_of_ones_own_is_warned_of():
    [message] = messages(draft(question={"text": "Which is harder to read?"}), "gold")
    assert "scrambled" in message
    assert not messages(draft(slug="preset", question={"preset": "preference"}), "gold")
