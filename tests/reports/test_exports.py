import csv
import hashlib
import io
import json
import tomllib
import zipfile

import openpyxl
import pytest

from evaluation.config.study import parse_config
from evaluation.judging.screening.standing import exclude_judge
from evaluation.reports.exports import EXPORTS, export_study, lacking_exports
from evaluation.reports.results import study_results
from regen_core.errors import InputError
from regen_core.stats.importing import ImportOptions, analyse_file
from regen_core.text.files import Upload
from tests.factories import UNSCREENED, Visitor, make_study
from tests.reports.conftest import favour_later_systems

pytestmark = pytest.mark.django_db

TABLES = ["csv", "jsonl", "xlsx"]
AWKWARD = ["=1+1", "'=x", ' two\r\nlines, "quoted" \u2028\x0b', "#N/A"]


def exported(study, format, **options):
    return b"".join(export_study(study, format, **options).chunks)


def upload(study, format):
    return Upload(export_study(study, format).filename, io.BytesIO(exported(study, format)))


def unpacked(study, **options):
    with zipfile.ZipFile(io.BytesIO(exported(study, "archive", **options))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return Upload("study.zip", file)


@pytest.fixture
def awkward():
    """Names and texts that spreadsheets run or readers trim; an undone answer and an excluded judge."""
    study = make_study(
        count=3,
        systems=("#N/A", "=1+1", "@b_%&", "z"),
        text=lambda index, original: AWKWARD[index] + original * (index > 1),
        expected_order=["=1+1", "z"],
        screening=UNSCREENED,
    )
    exclude_judge(Visitor(study).work(5).judge, "asleep")
    Visitor(study).answer(regular="tie").undo().work(regular="2")
    favour_later_systems(Visitor(study))
    return study


@pytest.mark.parametrize("format", TABLES)
def test_a_table_gives_the_same_counts_and_tests(awkward, format):
    own, again = study_results(awkward), analyse_file(upload(awkward, format))
    figures = ("a", "b", "a_wins", "ties", "b_wins", "sign_p_b_better", "clustered_p", "verdict")
    assert [[pair[key] for key in figures] for pair in again["pairs"]] == [
        [pair[key] for key in figures] for pair in own["pairs"]
    ]
    assert (again["left_out"], again["source"]["invalid"]) == (own["left_out"], 0)
    assert again["signature"].split("|")[1] == own["signature"].split("|")[1]


def test_no_cell_of_a_spreadsheet_is_a_formula(awkward):
    sheet = openpyxl.load_workbook(io.BytesIO(exported(awkward, "xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value in ("=1+1", "#N/A")} == {"s"}
    cells = {cell for row in csv.reader(io.StringIO(exported(awkward, "csv").decode())) for cell in row}
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_a_text_too_long_for_excel_is_refused_not_cut():
    study = make_study(count=1, text=lambda index, _: str(index) * 40_000, screening=UNSCREENED)
    Visitor(study).answer()
    with pytest.raises(InputError, match="40,000 characters"):
        export_study(study, "xlsx")


def test_the_archive_gives_the_whole_document(awkward, tmp_path):
    results, files = study_results(awkward), unpacked(awkward)
    assert analyse_file(upload(awkward, "archive")) == json.loads(files["results.json"]) == results
    assert analyse_file(zipped({f"folder/{name}": text for name, text in files.items()})) == results
    zipfile.ZipFile(upload(awkward, "archive").file).extractall(tmp_path)
    assert analyse_file(tmp_path) == results


def test_the_archive_holds_hashed_outputs_and_a_usable_configuration(study):
    files = unpacked(study)
    digests = json.loads(files.pop("manifest.json"))["sha256"]
    assert digests == {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    outputs = list(map(json.loads, files["outputs.jsonl"].splitlines()))
    assert len(outputs) == 12
    assert all(each["sha256"] == hashlib.sha256(each["text"].encode()).hexdigest() for each in outputs)
    assert parse_config(tomllib.loads(files["study.toml"])) == parse_config(study.config)
    assert all(f"`{name}`" in files["README.md"] for name in files.keys() - {"README.md"})
    assert exported(study, "archive") == exported(study, "archive")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda files: files | {"judgements.csv": files["judgements.csv"] + "x"},
            "judgements.csv was changed",
        ),
        (lambda files: files | {"manifest.json": '{"format": 2}'}, "Upgrade"),
        (lambda files: files | {"manifest.json": "[]"}, "damaged"),
        (lambda files: {"manifest.json": files["manifest.json"]}, "missing"),
        (lambda files: {"votes.csv": ""}, "not a study's archive"),
    ],
)
def test_a_changed_archive_is_refused(study, change, message):
    with pytest.raises(InputError, match=f"study.zip: .*{message}"):
        analyse_file(zipped(change(unpacked(study))))


def test_an_archive_takes_no_options_and_may_not_be_cut_short(study):
    with pytest.raises(InputError, match="no options"):
        analyse_file(upload(study, "archive"), ImportOptions(drop_systems=["alpha"]))
    with pytest.raises(InputError, match="cut short"):
        analyse_file(Upload("study.zip", io.BytesIO(exported(study, "archive")[:-200])))


def test_identities_and_secrets_stay_out_unless_asked_for():
    study = make_study(
        count=2,
        screening={**UNSCREENED, "intake": [{"name": "town", "text": "Where do you live?"}]},
        recruiting={"completion_codes": {"complete": "PAYME"}},
    )
    judge = Visitor(study).submit(**{"intake-town": "Smallville"}).work().judge
    study.judges.update(external_id="person-77")
    public = "".join([*unpacked(study).values(), *(exported(study, form).decode() for form in TABLES[:2])])
    assert judge.pseudonym in public
    for secret in ("person-77", "Smallville", "PAYME", judge.token, study.token):
        assert secret not in public
    row = json.loads(exported(study, "jsonl", identities=True).splitlines()[0])
    assert (row["external_id"], row["intake_town"]) == ("person-77", "Smallville")
    assert "Do not publish" in unpacked(study, identities=True)["README.md"]
    with pytest.raises(InputError, match="holds no identities"):
        export_study(study, "latex", identities=True)


@pytest.mark.slow
def test_every_export_of_a_simulated_study_says_so(study):
    study.simulated = True
    for format in EXPORTS.keys() - lacking_exports(study):
        export, kind = export_study(study, format), EXPORTS[format]
        assert "simulated" in export.filename
        assert kind.binary or b"simulated" in b"".join(export.chunks).lower(), format
    assert all(analyse_file(upload(study, format))["simulated"] for format in ("xlsx", "archive"))


def test_the_methods_and_datasheet_tell_what_happened(study):
    exclude_judge(study.judges.first(), "asleep")
    study.systems.get(name="alpha").outputs.update(details={"optimal": True})
    study.systems.get(name="bravo").outputs.update(details={"optimal": False})
    files = unpacked(study)
    for fact in (
        "3 systems (alpha, bravo and charlie) on 4 sentences",
        "compare the fluency of sentence 1",
        "Of 2 judges who started, 1 had their answers excluded by hand",
        "rests on 12 judgements by 1 judge",
        "8 outputs made by ordering a bag of words, 4 were proved",
        "still running",
        "no direction is on record",
    ):
        assert fact in files["methods.md"]
    assert "**4.3.3 Size of the scale.** 3\n" in files["datasheet.md"]
    assert "**5.1 Ethics approval.** *To be completed" in files["datasheet.md"]


def test_a_draft_or_an_empty_study_is_explained():
    with pytest.raises(InputError, match="Launch"):
        export_study(make_study(slug="draft", launch=False), "archive")
    empty = make_study()
    with pytest.raises(InputError, match="nothing to plot"):
        export_study(empty, "bars-svg")
    assert analyse_file(upload(empty, "archive")) == study_results(empty)
