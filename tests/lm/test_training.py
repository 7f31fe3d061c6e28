import gzip
import math

import kenlm
import pytest

from regen_core.errors import InputError
from regen_core.lm import load_model, read_header, train_model, train_models
from tests.reference import FIXTURES

CORPUS = FIXTURES / "corpus.txt"


def train(folder, text, order=2, **options):
    (folder / "corpus.txt").write_text(text, encoding="utf-8")
    report = train_model(folder / "corpus.txt", order, folder / "m.arpa", **options)
    return report, load_model(report.path)


def vocabulary(path):
    unigrams = path.read_text().split("\\1-grams:\n")[1].split("\n\n")[0]
    return [line.split("\t")[1] for line in unigrams.splitlines()]


@pytest.mark.parametrize("order", [2, 3, 4])
def test_scores_match_those_of_lmplz(small_models, news, order):
    scores = [small_models[order].score(row["tokens"], tokenised=True) for row in news]
    assert len(scores) == 1997
    assert scores == pytest.approx([row[f"small{order}_sentence"] for row in news], abs=0.01)


@pytest.mark.parametrize("order", [2, 3, 4, 5, 6])
def test_every_context_has_a_probability_distribution(tmp_path, order):
    path = train_model(CORPUS, order, tmp_path / "m.arpa").path
    model, state = kenlm.Model(str(path)), kenlm.State()
    words = [word for word in vocabulary(path) if word != "<s>"]
    model.BeginSentenceWrite(state)
    for following in ["the", "cat", "sat", "on", "the", "zebra", "river", "."]:
        total = sum(10 ** model.BaseScore(state, word, kenlm.State()) for word in words)
        assert total == pytest.approx(1, abs=1e-4)
        before, state = state, kenlm.State()
        model.BaseScore(before, following, state)


def test_a_tiny_corpus_falls_back_to_fixed_discounts_and_says_so(tmp_path):
    report, model = train(tmp_path, "a b\n")
    assert report.discounts == [(0.5, 1.0, 1.5)] * 2
    assert "fixed discounts" in report.warnings[0]
    # Each of a, b and </s> is seen once. Half of each count goes to the order below, and last to four words.
    unigram = 0.5 / 3 + 0.5 / 4
    assert model.score(["a", "b"]) == pytest.approx(3 * math.log10(0.5 + 0.5 * unigram), abs=1e-5)


def test_sentences_shorter_than_the_order_make_a_model(tmp_path):
    report, model = train(tmp_path, "a\nb\n", 6)
    assert report.ngrams == [5, 4, 2, 0, 0, 0]
    assert model.score(["a"]) > model.score(["a", "b"])


def test_raw_text_is_tokenised_and_folded_and_the_tokeniser_recorded(tmp_path):
    report, model = train(tmp_path, "It’s Here, <s>.\n\n")
    assert vocabulary(report.path)[3:7] == ["it", "'s", "here", ","]
    assert (report.sentences, model.header.tokeniser) == (1, "moses-lowercase-1")


def test_tokenised_text_is_not_changed(tmp_path):
    report, model = train(tmp_path, "<s> It’s Here, 10\xa0000 </s>\n", tokenised=True)
    assert vocabulary(report.path)[3:] == ["It’s", "Here,", "10\xa0000"]
    assert model.header.tokeniser == "spaces"


def test_compressed_and_divided_corpora_give_the_same_model(tmp_path):
    lines = CORPUS.read_bytes().splitlines(keepends=True)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"".join(lines[:40])))
    (tmp_path / "b.txt").write_bytes(b"".join(lines[40:]).replace(b"\n", b"\r\n"))
    train_model([tmp_path / "a.gz", tmp_path / "b.txt"], 3, tmp_path / "parts.arpa.gz")
    train_models(CORPUS, {3: tmp_path / "whole.arpa", 5: tmp_path / "other.arpa"})
    assert (
        gzip.decompress((tmp_path / "parts.arpa.gz").read_bytes()) == (tmp_path / "whole.arpa").read_bytes()
    )
    assert read_header(tmp_path / "parts.arpa.gz").order == 3


def test_progress_only_rises_and_ends_at_one(tmp_path):
    shares = []
    train_model(CORPUS, 3, tmp_path / "m.arpa", progress=lambda stage, share: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("text", "order", "message"),
    [
        ("\n \n", 2, "has no text"),
        ("a b\nc </s> d\n", 2, "line 2: <s> or </s> stands inside"),
        ("a b\n", 1, "order from 2 to 6"),
        ("a b\n", 7, "order from 2 to 6"),
    ],
)
def test_a_refusal_leaves_the_old_model_and_nothing_else(tmp_path, text, order, message):
    (tmp_path / "m.arpa").write_text("old")
    with pytest.raises(InputError, match=message):
        train(tmp_path, text, order, tokenised=True)
    assert (tmp_path / "m.arpa").read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"m.arpa", "corpus.txt"}


@pytest.mark.parametrize(
    ("output", "message"),
    [("c.txt", "overwrite its corpus"), (".", "not an ordinary file"), ("c.txt/m.arpa", "cannot be written")],
)
def test_a_bad_place_for_the_model_is_refused(tmp_path, output, message):
    (tmp_path / "c.txt").write_text("a b\n")
    with pytest.raises(InputError, match=message):
        train_model(tmp_path / "c.txt", 2, tmp_path / output)
    assert (tmp_path / "c.txt").read_text() == "a b\n"
