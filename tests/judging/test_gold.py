from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from evaluation.judging.gold import read_gold
from evaluation.judging.launch import open_study
from evaluation.judging.scramble import restyle, scramble
from evaluation.studies.config import parse_config
from regen_core.errors import InputError
from regen_core.text.casing import Casing
from tests.factories import Visitor, make_study, sentences

GOLD = "text_1,text_2,answer,reason\nI am here.,Here am I is.,1,Two verbs.\nNo no.,NA,2,\nYes.,Yes.,tie,\n"


def uploaded(tmp_path, text=GOLD):
    (tmp_path / "gold.csv").write_text(text, encoding="utf-8")
    return read_gold(tmp_path / "gold.csv")


def test_a_scrambled_copy_has_the_same_words_and_looks_and_few_of_the_same_neighbours():
    casing, random = Casing.learn(sentences(100)), Random(1)
    for sentence in sentences(100):
        copy = scramble(sentence, casing, random)
        words, moved = sentence.lower()[:-1].split(), copy.lower()[:-1].split()
        assert sorted(words) == sorted(moved)
        assert len(set(pairwise(words)) & set(pairwise(moved))) <= 1
        assert copy[0].isupper() and copy.endswith(".")
        assert restyle(sentence, casing) == sentence


@pytest.mark.parametrize("text", ["今天的天气非常好，我们去公园散步。", "วันนี้อากาศดีมากเราไปเดินเล่นกัน"])
def test_a_script_without_spaces_is_scrambled_by_character(text):
    copy = scramble(text, Casing(), Random(1))
    assert copy != text and Counter(copy) == Counter(text)


@pytest.mark.parametrize("text", ["", "Yes.", "Thank you all.", "no no no no no no", "!?!?!?"])
def test_a_text_with_no_clearly_wrong_order_gives_no_gold(text):
    assert scramble(text, Casing(), Random(1)) is None


def test_automatic_gold_comes_from_outside_the_sample_if_it_can():
    study = make_study(5, spare=3)
    assert set(study.gold.values_list("key", flat=True)) == {"6", "7", "8"}
    assert all((gold.text_a == gold.text_b) == (gold.answer == "tie") for gold in study.gold.all())
    assert make_study(5, spare=0, slug="whole").gold.count() >= 15


def test_there_is_no_tied_gold_where_judges_cannot_answer_a_tie():
    assert not make_study(question={"ties": False}).gold.filter(answer="tie").exists()


def test_uploaded_gold_replaces_the_automatic_and_gives_its_own_reasons(tmp_path):
    study = make_study(launch=False, screening={"quiz": 3, "quiz_pass": 0, "gold_rate": 0})
    open_study(study, parse_config(study.config), uploaded(tmp_path))
    assert list(study.gold.order_by("id").values_list("text_b", "answer")) == [
        ("Here am I is.", "a"),
        ("NA", "b"),
        ("Yes.", "tie"),
    ]
    visitor = Visitor(study)
    while "I am here." not in visitor.texts:
        visitor.answer()
    assert "Two verbs." in visitor.answer(honest=False).page


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,b,3", "line 2: The answer is “3”. Write 1, 2 or tie."),
        ("a,,1", "line 2: A text is empty."),
        ("a,a,1", "line 2: The texts are the same."),
        ("", "no gold questions"),
    ],
)
def test_bad_gold_is_refused_with_its_line(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        uploaded(tmp_path, f"text_1,text_2,answer\n{row}\n")


def test_tied_gold_is_refused_where_ties_are_off(tmp_path):
    study = make_study(launch=False, question={"ties": False})
    with pytest.raises(InputError, match="line 4: The answer is a tie"):
        open_study(study, parse_config(study.config), uploaded(tmp_path))
