import subprocess
import sys

import pytest

from regen_core.lm import load_model, train_model


def model_of(folder, tokens):
    (folder / "corpus.tok").write_text(tokens)
    return load_model(train_model(folder / "corpus.tok", 2, folder / "m.arpa", tokenised=True).path)


@pytest.mark.parametrize(
    ("word", "key"),
    [
        ("The", "the"),
        ("us", "us"),
        ("US", "US"),
        ("paris", "Paris"),
        ("nato", "NATO"),
        ("’s", "'s"),
        ("Zz", "Zz"),
    ],
)
def test_a_word_is_looked_up_in_the_case_that_the_model_knows(tmp_path, word, key):
    model = model_of(tmp_path, "the us US Paris NATO 's")
    assert model.key(word) == key
    assert model.key(word, tokenised=True) == word


@pytest.mark.parametrize("word", ["<s>", "</s>", "</S>", "the cat", "the\0", ""])
def test_a_word_that_kenlm_would_misread_is_unknown(toy_models, word):
    assert toy_models[3].score(["the", word]) == toy_models[3].score(["the", "zzz"])


@pytest.mark.parametrize("tokens", ["i do n't know .", "i don 't know .", "i don't know ."])
def test_raw_text_is_split_as_a_tokenised_corpus_was(tmp_path, tokens):
    assert model_of(tmp_path, tokens).tokenise("i don't know.") == tokens.split()


def test_importing_the_library_loads_no_solver():
    code = (
        "import sys, regen_core.lm, regen_core.ordering; print({'kenlm', 'numba', 'django'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
