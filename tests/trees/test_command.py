import json
import shutil
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from evaluation.cli.main import main
from regen_core.trees.figure import BEAMS
from tests.trees.making import TEST, TRAIN, conllu, star

QUICK = ("--train", TRAIN, "--model", "head-marked-pos")


def realise(*args, **options):
    return CliRunner().invoke(main, ["realise", *map(str, args)], catch_exceptions=False, **options)


def records(done):
    assert done.exit_code == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_line_of_json_for_each_tree_with_no_database(regen, realisers, held_out, tmp_path):
    done = regen("realise", TEST, "--train", TRAIN, "--json")
    assert done.returncode == 0, done.stderr
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [line["text"] for line in lines] == [realisers["best"].realise(tree).text for tree in held_out]
    assert (lines[0]["id"], lines[0]["token_ids"]) == ("test-1", list(range(1, 12)))
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("beam", [0, 1, 5])
def test_the_model_and_the_beam_are_used(realisers, held_out, beam):
    done = realise("-", *QUICK, "--beam", beam, input=TEST.read_bytes())
    expected = [realisers["head-marked-pos"].realise(tree, beam=beam).text for tree in held_out]
    assert (done.stdout.splitlines(), done.stderr) == (expected, "")


def test_save_then_load(tmp_path):
    assert realise("--train", TRAIN, "--save", tmp_path / "model").stdout == ""
    lines = realise(TEST, "--load", tmp_path / "model", "--cased").stdout.splitlines()
    assert {"We didn't see the old bridge.", "They will visit the island on Monday."} <= set(lines)


def test_score_prints_all_four_measures():
    (scores,) = records(realise(TEST, *QUICK, "--score", "--json"))
    assert (scores["model"], scores["beam"], scores["sentences"]) == ("head-marked-pos", 30, 20)
    row = realise(TEST, *QUICK, "--score").stdout.splitlines()[1].split()
    assert row[1:5] == [f"{scores[key]:.1f}" for key in ("bleu", "chrf", "wer", "exact_match")]


@pytest.mark.slow
def test_one_command_plots_bleu_and_time_against_the_beam(tmp_path):
    scores = records(realise(TEST, *QUICK, "--plot", tmp_path / "figure.svg", "--json"))
    assert tuple(each["beam"] for each in scores) == BEAMS
    assert scores[0]["bleu"] < scores[-1]["bleu"]
    labels = set(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    assert {"BLEU", "Seconds", "Beam K", "Exact search"} <= labels


def test_an_exact_search_that_falls_short_says_so():
    done = realise("-", "--train", TRAIN, "--beam", 0, "--json", input=star(25).conllu)
    assert not records(done)[0]["optimal"]
    assert "line 1: a word has too many dependents" in done.stderr


def test_trees_that_lack_what_the_model_learnt_from_get_a_warning():
    done = realise("-", *QUICK, input=conllu("a _ 2 _", "b _ 0 _"))
    assert sorted(done.stdout.split()) == ["a", "b"]
    assert "no UPOS" in done.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("bad --train good", "bad, line 2: In sentence 1, the head of “b” is missing"),
        ("good --train bad", "bad, line 2"),
        ("good --train absent", "absent: There is no such file"),
        ("good --train good --tags xpos", "good: The training trees have no XPOS"),
        ("good --load good", "good: This is not a saved realiser"),
        ("good", "There is no model"),
        ("--train good", "no trees to realise"),
        ("--train good --save model --score", "no trees to realise"),
        ("good --load model --model pos", "--model does nothing beside --load"),
        ("good --train good --plot a.svg --beam 0", "--beam does nothing beside --plot"),
        ("good --train good --plot a.doc", "format is not known"),
        ("good --train good --save good", "would overwrite"),
        ("good --train good --beam -1", "--beam"),
        ("- --train -", "only once"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TEST, "good")
    (tmp_path / "bad").write_text(conllu("a X 0 root", "b X 9 dep"))
    done = realise(*args.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "good"]
    assert (tmp_path / "good").read_bytes() == TEST.read_bytes()
