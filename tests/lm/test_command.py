import json

import pytest

from regen_core.lm import load_model


def test_trains_from_standard_input_and_scores_with_the_result(regen, tmp_path):
    done = regen("lm", "train", "-", "--order", 3, "--output", "m.arpa", input="The cat sat.\n", cwd=tmp_path)
    assert done.returncode == 0
    assert "3-gram model with 16 n-grams (sentences: 1; tokens: 4)" in done.stdout
    assert "fixed discounts" in done.stderr
    done = regen("lm", "score", "-", "--lm", "m.arpa", "--json", input="The Gnu sat.\n", cwd=tmp_path)
    expected = load_model(tmp_path / "m.arpa").kenlm.score("the gnu sat .")
    assert json.loads(done.stdout) == {
        "text": "The Gnu sat.",
        "log10prob": pytest.approx(expected),
        "unknown": ["Gnu"],
    }


def test_a_missing_corpus_is_named_and_nothing_is_written(regen, tmp_path):
    done = regen("lm", "train", "typo.txt", "--order", 3, "--output", "m.arpa", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "Error: typo.txt: There is no such file. Check its name and folder.\n"
    assert not list(tmp_path.iterdir())
