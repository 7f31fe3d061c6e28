import pytest
import sacrebleu

from evaluation.judging.launch import set_state
from evaluation.reports.results import study_design, study_results
from evaluation.studies.launch import launch_study
from tests.factories import UNSCREENED, Visitor, make_study, sentences
from tests.studies.making import make

pytestmark = pytest.mark.django_db


def test_a_finished_study(study):
    results = study_results(study)
    counts = [[pair[key] for key in ("a", "b", "a_wins", "ties", "b_wins")] for pair in results["pairs"]]
    assert counts == [
        ["alpha", "bravo", 0, 0, 8],
        ["alpha", "charlie", 0, 0, 8],
        ["bravo", "charlie", 0, 0, 8],
    ]
    assert results["pairs"][0]["sign_p_b_better"] == pytest.approx(0.5**8)
    assert results["status"] == "finished"
    assert [(judge["gold_correct"], judge["gold_asked"]) for judge in results["judges"]] == [(3, 3)] * 2
    assert "screening:quiz=2/2,gold=" in results["signature"]


def test_systems_keep_the_studys_order_and_expectation():
    results = study_results(make_study(systems=("zulu", "alpha"), expected_order=["alpha", "zulu"]))
    assert [(pair["a"], pair["expected"]) for pair in results["pairs"]] == [("zulu", "a")]


def test_an_unfinished_study_is_labelled():
    study = make_study(screening=UNSCREENED)
    Visitor(study).answer()
    assert study_results(study)["status"] == "running"
    set_state(study, "closed")
    assert study_results(study)["status"] == "closed_early"


def test_identical_outputs_have_their_own_count():
    study = make_study(text=lambda index, original: original if index else original.upper())
    assert [pair["identical"] for pair in study_results(study)["pairs"]] == [0, 0, 10]


def test_bleu_is_sacrebleus_on_the_sample():
    study = make_study(count=6)
    originals = sentences(16)[:6]
    outputs = [f"{original[:-1]} again." for original in originals]
    expected = sacrebleu.corpus_bleu(outputs, [originals], lowercase=True).score
    assert study_results(study)["systems"][0]["bleu"] == pytest.approx(expected)


def test_a_study_without_originals_has_no_bleu():
    study = make_study()
    study.items.update(text="")
    assert {system["bleu"] for system in study_results(study)["systems"]} == {None}


def test_japanese_is_scored_and_measured_by_character():
    study = make_study(count=2, text=lambda index, _: "私は明日東京へ行きます" + "ね" * index)
    study.items.update(text="私は今日東京へ行きます")
    design = study_design(study)
    expected = sacrebleu.corpus_bleu(
        ["私は明日東京へ行きます"], [["私は今日東京へ行きます"]], tokenize="char"
    )
    assert design.bleu["alpha"] == pytest.approx(expected.score)
    assert set(design.item_lengths.values()) == {11}


def test_a_tokenised_output_that_equals_its_original_scores_100():
    text = "he does n't like ( old ) friends ' dogs , i think .\nshe 's at home ; it costs $ 5 ."
    files = {"s.txt": text, "a.txt": text, "b.txt": text.replace(" .", " too .")}
    launch_study(study := make(files, sentences={"file": "s.txt", "tokenised": True}))
    assert study_design(study).bleu["a"] == pytest.approx(100)
