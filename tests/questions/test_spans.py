"""Marking errors: offsets, forms, models' replies, gold, prefilled marks, and the results."""

import csv
import io
import json
from itertools import combinations
from random import Random

import pytest

from evaluation.config.presets import PRESETS
from evaluation.config.study import parse_config
from evaluation.generation.model_judges.prompts import read_reply
from evaluation.judging.screening.planting import plain_words, plant
from evaluation.judging.simulation.pilot import simulate_crowd
from evaluation.models import Judgement
from evaluation.reports.exports import export_study
from evaluation.reports.results import study_results
from evaluation.studies.creation import create_study
from evaluation.studies.drafts.revising import revising
from evaluation.studies.launch import launch_study
from evaluation.studies.review import review_study
from regen_core.errors import InputError
from regen_core.questions import Unanswered
from regen_core.stats.importing.reading import analyse_file
from regen_core.stats.spans.agreement import span_agreement
from regen_core.text.spans import Span, find_words, total_penalty
from tests.factories import UNSCREENED, Visitor, make_study, sentences

ESA, MQM = (PRESETS[name].model_dump(include={"questions"}, exclude_none=True) for name in ("esa", "mqm"))
ERRORS = {"key": "errors", "kind": "spans", "text": "Mark them."}
TEXT = "👩‍👩‍👧 The other cat saw the\ndog."


def asking(text=TEXT, **options):
    return parse_config({"slug": "s", "questions": [ERRORS | options]}).questionnaire.about([text])


def places(values):
    return [(span["start"], span["end"], span["quote"]) for span in values["errors"][0]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't pay 3.50, 👍🏽🇩🇪!", ["Don't", "pay", "3.50", ",", "👍🏽", "🇩🇪", "!"]),
        ('שָׁלוֹם, ארה"ב.', ["שָׁלוֹם", ",", 'ארה"ב', "."]),
        ("我用iPhone𠮷。", ["我", "用", "iPhone", "𠮷", "。"]),
        ("हिन्दी ที่นี่", ["हिन्दी", "ที่", "นี่"]),
    ],
)
def test_words_keep_their_marks_and_unspaced_scripts_go_by_character(text, words):
    assert [text[start:end] for start, end in find_words(text)] == words
    assert "".join(asking().primary.pieces(text)) == text


@pytest.mark.parametrize(
    ("where", "quote", "place"),
    [
        ("11:17", "", (10, 19, "other cat")),
        ("1:2", "", (0, 5, "👩‍👩‍👧")),
        ("2", "the", (24, 27, "the")),
        ("", " THE dog", (24, 31, "the\ndog")),
        ("1", "", (None, None, "")),
    ],
)
def test_an_error_is_found_by_offsets_or_by_its_words(where, quote, place):
    assert places(asking().parse({"errors": [where, quote, "major", "", "1", "", "", ""]})) == [place]


@pytest.mark.parametrize(
    ("sent", "problem"),
    [
        (["1", "", "", ""], "mark the errors"),
        (["1", "cat", "minor", "Style", "-"], "either"),
        (["1", "cow", "minor", "Style"], "not in the text"),
        (["2", "cat", "minor", "Style"], "not in the text"),
        (["6:99", "", "minor", "Style"], "not in the text"),
        (["1", "cat", "", "Style"], "minor or major"),
        (["1", "cat", "minor", ""], "category"),
    ],
)
def test_a_faulty_form_says_what_to_mend(sent, problem):
    with pytest.raises(Unanswered, match=problem):
        asking(categories=["Style"]).parse({"errors": sent})


def test_a_model_quotes_and_may_not_invent():
    def reply(*quotes):
        errors = [{"quote": quote, "occurrence": 1, "severity": "minor"} for quote in quotes]
        return read_reply(asking(), json.dumps({"errors": {"errors": errors}}))

    assert places(reply("", "cat")) == [(16, 19, "cat"), (None, None, "")]
    assert places(reply()) == []
    with pytest.raises(ValueError, match="no usable answer"):
        reply("cow")


def test_penalties_follow_mqm():
    kinds = [("major", "Fluency/Punctuation"), ("minor", "Fluency/Punctuation"), ("minor", "Non-translation")]
    assert [total_penalty([Span(0, 1, *kind)]) for kind in [*kinds, ("minor", "")]] == [5, 0.1, 25, 1]


def test_only_plain_text_can_be_marked_and_only_once():
    with pytest.raises(InputError, match="plain text"):
        parse_config({"slug": "s", "questions": [ERRORS], "display": {"format": "markdown"}})
    with pytest.raises(InputError, match="same text"):
        parse_config({"slug": "s", "questions": [ERRORS, ERRORS | {"key": "more"}]})


def test_planted_gold_passes_the_place_and_fails_blanket_marking():
    random, passes = Random(0), 0
    pool = [word for text in sentences(50) for word in plain_words(text)]
    for sound in sentences(100):
        text, (start, end) = plant(sound, pool, random)
        assert sound.startswith(text[:start]) and sound.endswith(text[end:])
        assert not set(text[start:end].split()) & set(sound.split())
        asked = asking(text)
        expected = {"errors": [asked.primary.expect_errors(text, [(start, end)])]}
        for where, right in [(f"{start}:{start + 1}", True), (f"0:{len(text)}", False), ("0:1", False)]:
            assert asked.is_right(asked.parse({"errors": [where, "", "minor", ""]}), expected) == right
        passes += asked.is_right(asked.guess(random), expected)
    assert passes < 40
    assert plant("Too short.", pool, random) is None
    text, (start, end) = plant("今天下午我们一起去图书馆看书然后回家吃饭。", list("山水火木金土日月"), random)
    assert len(text) == 21 and set(text[start:end]) <= set("山水火木金土日月")


def test_agreement_is_that_of_brute_force():
    random = Random(0)

    def marks():
        starts = random.choices(range(20), k=random.randrange(4))
        spans = [Span(at, at + random.randint(1, 6), random.choice(["minor", "major"])) for at in starts]
        return spans + [Span(None, None, "major")] * (random.random() < 0.2)

    def painted(spans):
        return {at: span.severity for span in sorted(spans, key=lambda s: s.weight) for at in span.covered}

    outputs = [[marks() for _ in range(random.randint(1, 5))] for _ in range(60)]
    pairs = [pair for judges in outputs for pair in combinations(judges, 2)]
    paints = [(painted(one), painted(two)) for one, two in pairs]
    marked = sum(len(one) + len(two) for one, two in paints)
    assert span_agreement(outputs) == pytest.approx(
        {
            "outputs": sum(len(judges) > 1 for judges in outputs),
            "pairs": len(pairs),
            "f1": 2 * sum(len(one.keys() & two.keys()) for one, two in paints) / marked,
            "severity_f1": 2 * sum(len(one.items() & two.items()) for one, two in paints) / marked,
            "any_error": sum(bool(one) == bool(two) for one, two in pairs) / len(pairs),
        }
    )


@pytest.mark.slow
@pytest.mark.django_db
def test_a_screened_study_gives_the_same_results_from_its_exports(tmp_path, admin_client):
    study = make_study(12, simulated=True, judgements_per_pair=2, pairs_per_judge=12, **MQM)
    simulate_crowd(study, {"perfect": 7, "same-button": 1}, preference=0.9)
    assert study.judges.get(pseudonym__contains="same-button").ending != "complete"
    (found,) = study_results(study)["questions"]
    assert (found["pairs"][1]["verdict"], found["pairs"][1]["panel_verdict"]) == ("b_better", "b_better")
    penalties = {system["name"]: system["penalty"] for system in found["spans"]["systems"]}
    assert penalties == pytest.approx({system["name"]: system["mean"] for system in found["systems"]})
    files = {each: b"".join(export_study(study, each).chunks) for each in ("csv", "archive", "spans", "html")}
    for format, name in (("csv", "all.csv"), ("archive", "archive.zip")):
        (tmp_path / name).write_bytes(files[format])
        (again,) = analyse_file(tmp_path / name)["questions"]
        assert (again["spans"], again["pairs"]) == (found["spans"], found["pairs"])
    rows = list(csv.DictReader(io.StringIO(files["spans"].decode("utf-8-sig"))))
    assert all(row["text"][int(row["start"] or 0) : int(row["end"] or 0)] == row["quote"] for row in rows)
    assert all(part in files["html"] for part in (b"Errors by category", b"with an F1 of", b"Freitag"))
    assert b'<mark class="m' in admin_client.get("/studies/test/sentences/?system=alpha&show=worst").content


@pytest.mark.django_db
def test_exports_keep_back_the_marks_on_secret_gold():
    study = make_study(questions=[ERRORS])
    judge = Visitor(study)
    (planted,) = judge.assignment.gold.expected["errors"][0]["spans"]
    assert "Quiz 2" in judge.submit(errors=["1", planted["quote"], "minor", ""]).page
    for format in ("csv", "spans"):
        assert planted["quote"] not in b"".join(export_study(study, format).chunks).decode()


def prefilled(tmp_path, table, step=launch_study):
    (tmp_path / "texts.csv").write_text("id,a\nx,😀 One twoo three.\n")
    (tmp_path / "marks.csv").write_text(table)
    given = {"systems": [{"name": "a", "file": "texts.csv", "column": "a"}], "screening": UNSCREENED}
    config = parse_config({"slug": "s", "questions": [ERRORS | {"prefill_file": "marks.csv"}]} | given)
    study = create_study(config, {name: tmp_path / name for name in config.file_kinds()}, None)
    step(study)
    return study


@pytest.mark.django_db
@pytest.mark.parametrize(
    "table",
    [
        "item,system,quote,severity\nx,a,twoo,Major\n",
        "item;system;start;end;severity\nx;a;6;10;major\n",
        'id,a_spans\nx,"[{""quote"": ""twoo"", ""severity"": ""major""}]"\n',
    ],
)
def test_a_judge_starts_from_prefilled_errors_and_may_remove_them(tmp_path, table):
    judge = Visitor(prefilled(tmp_path, table))
    assert 'value="6:10"' in judge.page and 'value="major" selected' in judge.page
    judge.submit(errors=["6:10", "twoo", "", "", "1", "three", "minor", ""])
    assert places(Judgement.objects.get().values) == [(11, 16, "three")]
    assert 'value="11:16"' in judge.undo().page and 'value="6:10"' not in judge.page


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("x,a,four,,,major", "line 2.*cannot be used"),
        ("x,a,twoo,11,15,major", "has “three”"),
        ("x,a,twoo,6,,major", "two whole numbers"),
        ("x,b,twoo,,,major", "no row for “a”"),
        ("y,a,twoo,,,major", "no item “y”"),
    ],
)
def test_prefilled_errors_must_fit_the_outputs(tmp_path, row, problem):
    with pytest.raises(InputError, match=problem):
        prefilled(tmp_path, f"item,system,quote,start,end,severity\n{row}\n", review_study)


@pytest.mark.django_db
def test_a_draft_cannot_prefill_from_a_file_that_it_lacks(tmp_path):
    study = prefilled(tmp_path, "item,system,quote,severity\nx,a,,\n", review_study)
    with pytest.raises(InputError, match="no file “other"), revising(study, "Questions") as revision:
        revision.data["questions"][0]["prefill_file"] = "other.csv"


def test_other_tools_marks_are_read(tmp_path):
    header = "system\tdoc\tseg_id\trater\ttarget\tcategory\tseverity\n"
    rows = [
        "r1\t<v>ab</v> cd\tStyle\tMinor",
        "r1\tab <v>cd</v>\tOther\tMajor",
        "r2\t<v>ab</v> cd\tOther\tMajor",
    ]
    (tmp_path / "mqm.tsv").write_text(header + "".join(f"a\td\t1\t{row}\n" for row in rows))
    spans = analyse_file(tmp_path / "mqm.tsv")["questions"][0]["spans"]
    assert [(each["name"], each["penalty"]) for each in spans["systems"][0]["categories"]] == [
        ("Other", 5),
        ("Style", 0.5),
    ]
    assert (spans["agreement"]["f1"], spans["agreement"]["severity_f1"]) == pytest.approx((2 / 3, 0))
    error = '"[{{""start_i"":{},""end_i"":{},""severity"":""minor""}}]"'
    cells = {"j1": error.format(0, 3), "j2": error.format(3, 3), "j3": "[broken"}
    lines = [f"{judge},a,1,TGT,eng,deu,50,d,False,{cell},1,2\n" for judge, cell in cells.items()]
    (tmp_path / "esa.csv").write_text("".join(lines))
    results = analyse_file(tmp_path / "esa.csv")
    assert results["questions"][0]["spans"]["agreement"]["f1"] == pytest.approx(2 / 5)
    assert "cannot be read" in " ".join(results["source"]["notes"])
