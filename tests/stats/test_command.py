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


def test_the_preview_shows_the_rows_the_encoding_and_the_meanings(regen):
    done = regen("analyse", "-", "--preview", input=VOTES.replace("old", "né").encode("utf-16"))
    assert all(text in done.stdout.lower() for text in ("utf-16", "né", "the second won", "not known"))
    assert "Counts" not in done.stdout


def test_a_question_lists_the_options_that_answer_it(regen):
    done = regen("analyse", "-", input="judge,item,left,right,label\nj,1,x,y,0\nj,2,x,y,1\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert "0 is the first system and 1 the second: --answer 0=1 --answer 1=2" in done.stderr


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
    assert "Each HITId is taken as an item" in results["source"]["notes"][0]
    assert [round(s["best_worst"], 2) for s in results["systems"]] == [9.17, 17.08, -19.58, -9.58, 2.92]


def test_wmt16(published):
    results, joined = published("wmt16-tur-eng.csv"), published("wmt16-tur-eng.csv", "--no-split-systems")
    agreement, ranked = results["agreement"], [each["name"] for each in results["ranking"]["systems"]]
    assert (len(ranked), "online-B" in ranked[0]) == (9, True)
    assert (joined["judgements"], sum(pair["ties"] for pair in joined["pairs"])) == (9684, 2367)
    assert "9,684 judgements as shown, of which 2,367 are ties" in results["source"]["notes"][-1]
    assert (agreement["wmt_agreeing"], agreement["wmt_comparable"]) == (349, 630)
    assert round(agreement["wmt_kappa"], 3) == 0.319


def test_llmfao(published):
    results = published("llmfao.csv")
    sides, ties = results["side_bias"], sum(pair["ties"] for pair in results["pairs"])
    assert (results["judgements"], sides["first"], sides["second"], ties) == (8931, 2911, 2549, 3471)
    assert len(results["ranking"]["systems"]) == 59


def scores_of(results, figure="mean"):
    return {each["name"]: each[figure] for each in results["questions"][0]["systems"]}


def test_simplicity_scores(published):
    results = published("simplicity-da.csv.gz")
    figures = [
        (scores_of(results)[name], scores_of(results, "z")[name]) for name in ("Dress-Ls", "ACCESS", "Hybrid")
    ]
    assert results["judgements"] == 9000
    assert [(round(mean, 3), round(z, 3)) for mean, z in figures] == [
        (62.855, 0.334),
        (60.25, 0.279),
        (35.696, -0.478),
    ]


def test_qualtrics_definitions(published, data):
    key = data / "judgements" / "definitions-systems.csv"
    judges = ["--where=participant_id=001", "--where=participant_id=002"]
    results = published("definitions-qualtrics.csv.gz", "--key", key, "--repeats=first", *judges)
    assert scores_of(results) == pytest.approx({"SVM": 3.12, "GEDI": 2.57, "DEXPERT": 2.27}, abs=0.0051)


def test_tulu_grades(published):
    pair = published("tulu-graded.csv.gz", "--repeats=last", "--first-judge")["pairs"][0]
    assert (pair["a"], pair["b"]) == ("chatgpt", "tulu_65B")
    assert pair["grades"]["counts"] == [[-2, 66], [-1, 64], [0, 110], [1, 68], [2, 24]]


def test_mqm_penalties(published):
    penalties = scores_of(published("mqm-ted-ende.tsv.gz"))
    expected = {"ref": 0.91, "Facebook-AI": 1.06, "Online-W": 1.12, "UEdin": 1.77, "Nemo": 2.14}
    assert {name: penalties[name] for name in expected} == pytest.approx(expected, abs=0.01)


def test_appraise_error_spans(published):
    results = published("esa-appraise.csv.gz")
    left_out, source = results["left_out"], results["source"]
    assert (source["rows"], results["judge_count"], left_out["gold"], left_out["quiz"]) == (
        3314,
        33,
        398,
        198,
    )
    assert results["item_count"] == 207
    assert source["filtered"]["a filler"] == 14  # The fifteenth is also a check.
    assert results["judgements"] + left_out["quiz"] + sum(source["filtered"].values()) == 2916
