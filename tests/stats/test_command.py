"""`regen analyse`, on our own files and on published judgements with their authors' figures."""

import json

import pytest

VOTES = "judge,item,system_1,system_2,choice\nj1,s1,old,new,2\nj2,s1,new,old,1\nj2,s2,new,old,dunno\n"


@pytest.fixture
def published(regen, data):
    def run(name, *options):
        done = regen("analyse", data / "judgements" / name, "--json", *options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_standard_input_gives_tables_and_names_the_invalid_row(regen, tmp_path):
    done = regen("analyse", "-", input=VOTES)
    assert done.returncode == 0
    assert "Counts" in done.stdout
    assert "line 4: The answer “dunno”" in done.stderr
    assert not (tmp_path / "home").exists()


def test_a_format_goes_to_a_file(regen, tmp_path):
    regen("analyse", "-", "--format", "latex", "-o", tmp_path / "tables.tex", input=VOTES)
    assert r"\toprule" in (tmp_path / "tables.tex").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv"),
        (["-", "--column", "x"], "equals sign"),
        (["-", "--alpha", "5"], "level"),
        (["-", "-o", "absent/results.txt"], "cannot be written"),
    ],
)
def test_bad_input_exits_2(regen, arguments, message):
    done = regen("analyse", *arguments, input=VOTES)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_paraphrase_study(published):
    dropped = [f"--drop-system={name}" for name in ("distractor", "golds", "inputs")]
    results = published("paraphrase-prolific.csv", "--drop-judges-choosing=distractor", *dropped)
    assert (results["judgements"], results["with_excluded"]["judges"]) == (3600, 3)
    assert {s["name"]: s["wins"] for s in results["systems"]} == {
        "vae": 1413,
        "sep_ae": 913,
        "lbow": 779,
        "dips": 495,
    }
    assert [round(results["agreement"][name], 3) for name in ("fleiss_kappa", "krippendorff_alpha")] == [
        0.539
    ] * 2


def test_mturk_batch(published):
    results = published("grammaticality-mturk.csv", "--column", "choice=Answer.best_grammar")
    assert results["source"]["invalid"] == len(results["source"]["invalid_rows"]) == 4
    assert "Each HITId is taken as a sentence" in results["source"]["notes"][0]
    assert [round(s["best_worst"], 2) for s in results["systems"]] == [9.17, 17.08, -19.58, -9.58, 2.92]


def test_wmt16(published):
    results = published("wmt16-tur-eng.csv")
    agreement = results["agreement"]
    assert (results["judgements"], sum(pair["ties"] for pair in results["pairs"])) == (9684, 2367)
    assert (agreement["wmt_agreeing"], agreement["wmt_comparable"]) == (349, 630)
    assert round(agreement["wmt_kappa"], 3) == 0.319


def test_llmfao(published):
    results = published("llmfao.csv")
    sides, ties = results["side_bias"], sum(pair["ties"] for pair in results["pairs"])
    assert (results["judgements"], sides["first"], sides["second"], ties) == (8931, 2911, 2549, 3471)
    assert len(results["ranking"]["systems"]) == 59
