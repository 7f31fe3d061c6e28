import io
import json

import openpyxl
import pytest

from evaluation.config import limits
from evaluation.models import Item, Study, StudyFile
from evaluation.studies.drafts.guessing import name_systems
from evaluation.studies.jobs.waiting import wait_for_jobs
from regen_core.stats.preference.sequential import session_length
from tests.factories import Visitor
from tests.studies.admin import Admin, attach
from tests.studies.making import CORPUS, EXAMPLE, make, outputs_of

pytestmark = pytest.mark.django_db

FILES = {path.name: path.read_bytes() for path in sorted(EXAMPLE.glob("*.txt"))}
TWO = {"a.txt": "a one\na two\n", "b.txt": "b one\nb two\n"}
STEPS = ["sentences", "systems", "comparison", "screening", "recruiting"]
TREES = EXAMPLE.parent / "trees"


@pytest.fixture
def admin(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return Admin()


def test_three_presses_lead_from_files_to_a_link_that_works(admin):
    admin.start(FILES).press("Skip to review").press("Launch the study")
    sentences = admin.study.config["sentences"]
    assert (sentences["file"], sentences["source_file"]) == ("reference.txt", "source.txt")
    assert [system.name for system in admin.study.systems.all()] == ["fluent", "literal", "phrasal"]
    link = admin.page.get_element_by_id("judge-link").value
    assert Visitor(path=link.removeprefix("http://testserver")).has("sentence-1")


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["hyp.Online-B.en", "hyp.Online-W.en"], ["Online-B", "Online-W"]),
        (["news.de-en.gpt-4.1.txt.gz", "news.de-en.gpt-4.5.txt"], ["gpt-4.1", "gpt-4.5"]),
        (["out.base", "out.big"], ["base", "big"]),
        (["hyp.PROMT.en"], ["PROMT"]),
        (["output.txt"], ["output"]),
    ],
)
def test_systems_are_named_by_what_sets_their_files_apart(files, names):
    assert name_systems(files) == names


def test_a_refused_upload_stores_nothing_and_keeps_the_title(admin, tmp_path):
    admin.start(TWO | {"c.txt": "only one\n"}, title="My <study>")
    assert admin.status == 400
    assert "c.txt, line 2: It has 1 line, but a.txt has 2 lines." in admin.text
    assert admin.value("title") == "My <study>"
    assert not Study.objects.exists()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_refused_step_changes_nothing_and_keeps_what_was_typed(admin):
    before = admin.start(TWO).study.config
    admin.step("systems").press("Next", name_0="mine", uploads=attach({"c.txt": "1\n2\n3\n"}))
    assert (admin.status, admin.value("name_0")) == (400, "mine")
    admin.step("comparison").press("Next", min_words="9", max_words="3")
    assert "above" in admin.page.get_element_by_id("id_min_words_error").text_content()
    admin.press("Next", min_words="", preset="adequacy")
    assert "Judges are to see a source text, but there is none" in admin.text
    assert admin.study.config == before
    assert sorted(StudyFile.objects.values_list("name", flat=True)) == ["a.txt", "b.txt"]


def test_an_upload_past_the_limit_is_refused_by_its_header(admin, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    assert admin.start(FILES).status == 413
    assert "the limit" in admin.text


def test_walking_the_steps_leaves_a_full_configuration_as_it_was(admin):
    gold = "text_1,text_2,answer\ngood one,one good,1\n"
    study = make(
        TWO | {"c.txt": "c\nd\n", "r.txt": "r one\nr two\n", "g.csv": gold},
        title="T",
        systems=[{"name": name, "file": f"{name}.txt"} for name in "abc"],
        sentences={
            "file": "r.txt",
            "source_file": "c.txt",
            "sample": 2,
            "max_words": 9,
            "leave_out": ["2"],
            "tokenised": True,
        },
        pairs=[["a", "c"]],
        expected_order=["c", "a"],
        identical="show",
        question={"preset": "adequacy", "ties": False, "instructions": "Read.\nThink.", "first": "This"},
        screening={
            "gold_file": "g.csv",
            "gold_rate": 0.07,
            "automatic_gold": False,
            "intake": [{"name": "l1", "text": "Native?", "options": ["yes", "no"], "accept": ["yes"]}],
        },
        recruiting={"mode": "prolific", "completion_codes": {"complete": "ABC"}},
        stopping={"enabled": True},
    )
    admin.step("sentences")
    for _ in STEPS:
        assert admin.press("Next").status == 200, admin.text
    assert admin.path.endswith("/review/")
    assert admin.study.config == study.config
    assert admin.study.events.count() == 1


def test_every_step_reaches_the_launched_study(admin):
    admin.start(FILES).press("Next", title="Renamed", tag_upload=attach({"t.txt": "news\n" * 24}))
    admin.press("Next", name_0="best")
    question = {"q-choice-text": "Which is funnier?", "q-choice-ties": False, "display-show_source": "on"}
    design = {"design": "baseline", "baseline": "best", "rank_0": "literal", "rank_1": "best"}
    admin.press("Next", **question, **design, sample="6", judgements_per_pair="2", enabled="on")
    admin.press("Next", quiz="2", gold_percent="10", consent="I agree.", text_0="Age?", name_0="your age")
    assert admin.study.config["pairs_per_judge"] == session_length(2)
    admin.press("Next", mode="invitation", hourly_pay="360")
    assert "Which is funnier?" in admin.text
    study = admin.press("Launch").study
    assert (study.title, study.config["expected_order"]) == ("Renamed", ["literal", "best"])
    assert [str(each) for each in study.lineups.all()] == ["best against literal", "best against phrasal"]
    assert set(study.tasks.values_list("quota", "item__tag")) == {(2, "news")}
    assert study.items.filter(sampled=True).count() == 6
    assert (study.rules["quiz"], study.rules["questionnaire"]["questions"][0]["ties"]) == (2, False)
    assert study.rules["screening"]["intake"][0]["name"] == "your_age"
    assert study.rules["pairs_per_judge"] == "all"
    assert "By invitation" in admin.text
    assert admin.step("comparison").path == "/studies/s/"


def test_renaming_and_removing_systems_keeps_the_design_valid(admin):
    admin.start(FILES).step("comparison")
    admin.press("Next", design="baseline", baseline="fluent", rank_0="literal", rank_1="fluent")
    admin.step("systems").press("Remove phrasal", name_0="literal", name_1="fluent")
    config = admin.study.config
    assert (config["baseline"], config["expected_order"]) == ("literal", ["fluent", "literal"])
    assert not admin.study.files.filter(name="phrasal.txt").exists()


def test_a_new_short_name_moves_the_path_with_it(admin):
    assert admin.start(TWO).press("Next", slug="other").path == "/studies/other/setup/systems/"
    assert "already a study" in admin.start(TWO).press("Next", slug="other").text
    assert (
        admin.step("sentences").press("Next", go="https://example.org/").path.endswith("/s/setup/sentences/")
    )


def test_a_mended_file_replaces_its_namesake(admin):
    admin.start(TWO).step("review")
    admin.step("systems").follow("Change b").press("Save", file_upload=attach({"b.txt": "new 1\nnew 2\n"}))
    admin.step("review")
    assert outputs_of(admin.study) == {"1": ["a one", "new 1"], "2": ["a two", "new 2"]}
    assert admin.study.files.count() == 2


def test_a_wrong_guess_can_be_undone(admin):
    admin.start({"a.txt": TWO["a.txt"], "b.txt": TWO["b.txt"], "ref.txt": "r one\nr two\n"})
    admin.press("Next", original="").press("Add it as a system")
    assert [system["name"] for system in admin.study.config["systems"]] == ["a", "b", "ref"]


ROWS = [["007", "eins zwei", "a one", "b one"], ["NA", "drei vier", "a two", "b two"]]
WIDE = [["ID", "Source", "A", "B"], *ROWS]
LONG = [["id", "source", "model", "text"]] + [
    [key, source, name, text] for key, source, *texts in ROWS for name, text in zip("AB", texts, strict=True)
]


def as_csv(rows):
    return "".join(";".join(row) + "\r\n" for row in rows)


def as_workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"wide.csv": "Results\r\n\r\n" + as_csv(WIDE)},
        {"long.csv": as_csv(LONG).encode("utf-16")},
        {"long.xlsx": as_workbook(notes=[["Read me"]], data=LONG)},
        {"wide.jsonl": "\n".join(json.dumps(dict(zip(WIDE[0], row, strict=True))) for row in ROWS)},
    ],
)
def test_a_table_is_previewed_with_its_columns_guessed(admin, files):
    assert "eins zwei" in admin.start(files).text
    config = admin.press("Use these columns").study.config
    assert admin.follow("Choose the columns").press("Use these columns").study.config == config
    admin.press("Skip to review").press("Launch")
    assert outputs_of(admin.study) == {"007": ["a one", "b one"], "NA": ["a two", "b two"]}
    assert Item.objects.get(key="NA").source == "drei vier"


@pytest.mark.parametrize(
    ("titles", "roles"),
    [
        ("article,ours,theirs", ["source", "output", "output"]),
        ("text,ours,Document", ["output", "output", "source"]),
        ("prompt,ours,story", ["source", "output", "output"]),
    ],
)
def test_the_text_that_was_summarised_is_not_taken_for_a_system(admin, titles, roles):
    admin.start({"t.csv": f"{titles}\na b c,d e,f g\nh i j,k l,m n\n"})
    assert [admin.value(f"role_{index}") for index in range(3)] == roles


def test_columns_can_be_chosen_and_duplicate_ids_are_refused(admin):
    admin.start({"t.csv": as_csv([*WIDE, ["007", "x y", "a three", "b three"]])})
    admin.press("Use these columns", role_1="original")
    assert "t.csv, line 4: The id “007” was already used on line 2." in admin.text
    assert (admin.value("role_1"), admin.study.config["systems"]) == ("original", [])
    admin.press("Use these columns", role_0="unused").step("review")
    assert outputs_of(admin.study)["3"] == ["a three", "b three"]
    assert Item.objects.get(key="3").text == "x y"


def test_a_systems_name_may_be_written_in_more_than_one_way(admin):
    rows = "id,system,text\n1,Café,a one\n1,b,b one\n2, cafe\u0301,a two\n2,B,b two\n"
    admin.start({"t.csv": rows}).press("Use these columns").step("review")
    assert outputs_of(admin.study) == {"1": ["a one", "b one"], "2": ["a two", "b two"]}


def test_another_sheet_and_a_table_without_a_header(admin):
    admin.start({"t.xlsx": as_workbook(first=WIDE, second=[["x one", "y one"], ["x two", "y two"]])})
    admin.open(f"{admin.path}?sheet=second&header=no").press("Use these columns").step("review")
    assert outputs_of(admin.study) == {"1": ["x one", "y one"], "2": ["x two", "y two"]}


def test_a_table_for_each_system_is_matched_by_id(admin):
    admin.start({"a.csv": "id,text\n1,a one\n2,a two\n", "b.tsv": "id\tout\n2\tb two\n1\tb one\n"})
    assert outputs_of(admin.step("review").study) == {"1": ["a one", "b one"], "2": ["a two", "b two"]}


def test_generators_are_added_trained_and_launched_when_ready(admin):
    admin.start({"ref.txt": b"\n".join(FILES["reference.txt"].splitlines()[:5])}).press("Next").press(
        "The original text"
    )
    search = {"order": "2", "solver": "nearest"}
    admin.follow("Word ordering").press("Add the system", **search)
    assert "No corpus is chosen" in admin.text
    admin.press("Add the system", corpus_upload=attach({"c.txt": CORPUS}))
    admin.follow("Word ordering").press("Add the system", **search, chop="6")
    assert admin.study.config["systems"][2] == {
        "name": "2g 2", "corpus": ["c.txt"], "order": 2, "solver": "nearest", "chop": 6,
    }  # fmt: skip
    assert "do not all chop alike" in admin.press("Skip to review").text
    assert "Generation is cancelled" in admin.press("Cancel").text
    admin.press("Retry").press("Launch when")
    assert "0 of 15 outputs" in admin.text
    wait_for_jobs(admin.study)
    assert "The link for judges" in admin.open("/studies/s/").text


def test_a_file_that_is_no_model_is_refused_at_once(admin):
    admin.start(FILES).open("/studies/s/systems/new/ordering/")
    admin.press("Add the system", trained="no", lm_upload=attach({"m.arpa": CORPUS}), name="kept")
    assert "m.arpa: This is not an ARPA language model" in admin.text
    assert admin.value("name") == "kept"


def test_a_treebank_gives_the_sentences_of_tree_systems(admin):
    admin.start({"test.conllu": (TREES / "test.conllu").read_bytes()}).press("Next")
    training = attach({"ud.conllu": (TREES / "train.conllu").read_bytes()})
    admin.follow("Tree realisation").press("Add the system", treebank_upload=training, model="pos", beam="0")
    admin.follow("Tree realisation").press("Add the system", model="head-marked-pos")
    assert admin.study.config["systems"] == [
        {"name": "pos", "treebank": "ud.conllu", "model": "pos", "beam": 0},
        {"name": "head-marked-pos", "treebank": "ud.conllu", "model": "head-marked-pos"},
    ]


def test_a_downloaded_study_can_be_uploaded_again(admin):
    first = admin.start(FILES).press("Skip to review").press("Launch").study
    zipped = b"".join(admin.client.get("/studies/s/study.zip").streaming_content)
    toml = b"".join(admin.client.get("/studies/s/study.toml").streaming_content)
    for slug, files in (("s-2", {"s.zip": zipped}), ("s-3", {"s.toml": toml} | FILES)):
        assert admin.start(files, title="").path == f"/studies/{slug}/setup/review/"
        again = Study.objects.get(slug=slug)
        assert (again.config | {"slug": "s"}, outputs_of(again)) == (first.config, outputs_of(first))


def test_an_aim_is_set_in_the_comparison_step_and_brings_its_defaults(admin):
    def chosen():
        config = admin.study.config
        return config["stopping"].get("top"), config["judgements_per_pair"], config["pairs_per_judge"]

    admin.start(FILES).step("comparison")
    assert "only 3 systems" in admin.press("Next", enabled="on", aim="top", top="3").text
    assert "needs a number" in admin.press("Next", top="").text
    admin.press("Next", top="2")
    assert chosen() == (2, 1, 12)
    assert "to find the top 2 of the systems" in admin.step("review").text
    admin.step("comparison").press("Next", enabled=False)
    assert chosen() == (None, 5, 50)
