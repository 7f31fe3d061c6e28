from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from regen_core.text.tokenise import detokenise, split_spaces, tokenise
from tests.reference import FIXTURES


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Hello, world!", "Hello , world !"),
        ("I don't know Ann's dog.", "I don 't know Ann 's dog ."),
        ("I don’t know.", "I don ’t know ."),
        ("Mr. O'Neill of AT&T left at 10:30.", "Mr. O'Neill of AT&T left at 10:30 ."),
        ("It cost $1,200.50 (5%).", "It cost $ 1,200.50 ( 5 % ) ."),
        (
            "See https://example.org/a?b=1, or ann@example.org.",
            "See https://example.org/a?b=1 , or ann@example.org .",
        ),
        ("A well-known U.S. firm--or not...", "A well-known U.S. firm -- or not ..."),
        ('She said "no" & left <now>', 'She said " no " & left < now >'),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ('צה"ל אמר.', 'צה"ל אמר .'),
        ("我们走吧。", "我 们 走 吧 。"),
        ("cafe\u0301 👩‍👩‍👧!", "cafe\u0301 👩‍👩‍👧 !"),
    ],
)
def test_splits_words_from_punctuation_and_joins_them_again(text, tokens):
    assert tokenise(text) == tokens.split(" ")
    assert tokenise(detokenise(tokenise(text))) == tokenise(text)


def test_plain_english_is_split_as_moses_splits_it():
    moses = MosesTokenizer(lang="en")
    for line in (FIXTURES / "corpus.txt").read_text().splitlines():
        assert tokenise(line) == moses.tokenize(line, escape=False)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text() | st.text("aB1.,'’\"-@&/:… \t`DOTMULI"))
def test_no_character_is_changed_lost_or_added(text):
    tokens = tokenise(text)
    assert all(tokens)
    assert "".join(tokens) == "".join(text.replace("\0", " ").split())
    assert detokenise(tokens).replace(" ", "") == "".join(tokens)


def test_a_word_is_split_alike_wherever_it_stands():
    runs = ["etc.", "No.", "5", "end.", "the", "'tis", "Dr.", "dogs'"]
    assert sorted(tokenise(" ".join(runs))) == sorted(tokenise(" ".join(reversed(runs))))


@pytest.mark.parametrize(
    "text",
    [
        'He said, "It\'s $5 (or 10%)."',
        "The players' union didn't agree.",
        "“Why not?” she asked.",
        "She called it 'odd' twice.",
        'and that was all," he said.',
        "¿Qué pasa?",
        "我们走吧。",
    ],
)
def test_ordinary_sentences_come_back_as_typed(text):
    assert detokenise(tokenise(text)) == text


def test_nearly_all_news_comes_back_as_typed(data):
    lines = (data / "news/ntrex.txt").read_text(encoding="utf-8").splitlines()
    same = sum(detokenise(tokenise(line)) == " ".join(line.split()) for line in lines)
    assert same > 0.95 * len(lines)


def test_tokenised_text_is_split_only_where_kenlm_splits_it():
    assert split_spaces(" 10\xa0000\tDon't,  stop ") == ["10\xa0000", "Don't,", "stop"]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [("was n't", "wasn't"), ("Can 't", "Can't"), ("force 't wasn", "force 't wasn"), ("it n't", "it n't")],
)
def test_a_negation_joins_only_a_verb_that_takes_one(tokens, text):
    assert detokenise(tokens.split()) == text


@pytest.mark.slow
@pytest.mark.parametrize(("written", "tokens"), [("was n't", ["was", "n't"]), ("wasn't", ["wasn", "'t"])])
def test_a_bag_is_split_as_a_raw_corpus_wrote_its_negations(tmp_path, written, tokens):
    from regen_core.lm import load_model, train_model

    corpus = (Path(__file__).parents[2] / "fixtures" / "corpus.txt").read_text().replace("n't", " not")
    (tmp_path / "corpus.txt").write_text(corpus + f"The force {written} there.\n")
    train_model(tmp_path / "corpus.txt", 2, tmp_path / "2g.arpa")
    assert load_model(tmp_path / "2g.arpa").tokenise("It wasn't.") == ["It", *tokens, "."]
