import re
from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from evaluation.config.study import parse_config
from evaluation.judging.launch import open_study
from evaluation.judging.screening.gold import read_gold
from evaluation.judging.screening.scramble import Scrambler, words_of
from evaluation.studies.launch import launch_study
from regen_core.errors import InputError
from regen_core.text.casing import Casing
from tests.factories import Visitor, make_study, sentences
from tests.studies.making import make

GOLD = "text_1,text_2,answer,reason\nI am here.,Here am I is.,1,Two verbs.\nNo no.,NA,2,\nYes.,Yes.,tie,\n"


def uploaded(tmp_path, text=GOLD, **question):
    (tmp_path / "gold.csv").write_text(text, encoding="utf-8")
    return read_gold(tmp_path / "gold.csv", parse_config({"slug": "s", "question": question}).questionnaire)


def copies(text, casing=None, count=30):
    scrambler, random = Scrambler(text, casing or Casing()), Random(1)
    return [copy for _ in range(count) if (copy := scrambler.scramble(random))]


def gold_pairs(study):
    return [tuple(gold.contents) for gold in study.gold.all()]


def test_a_scrambled_copy_has_the_same_words_and_looks_and_breaks_a_run_of_neighbours():
    casing = Casing.learn(sentences(100))
    for sentence in sentences(30):
        made = copies(sentence, casing, 5)
        assert made
        for copy in made:
            words, moved = sentence.lower()[:-1].split(), copy.lower()[:-1].split()
            assert sorted(words) == sorted(moved)
            assert len(set(pairwise(words)) - set(pairwise(moved))) >= 5
            assert copy[0].isupper() and copy.endswith(".")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("hello #NAME#, we sent (at 10:30) your  parcel... it's here, isn't it?", r"#NAME#|[a-z']+"),
        ("the cat , which sat on a mat , did n't move at all .", r"[a-z']+"),
        ("- first we boil the water\n- then we add some rice", r"[a-z]+"),
        ("למרות המאמצים הטובים של בראם, הם נראים רע – כולם.", r"\w+"),
        ("今天的 vtable 天气非常好，我们去公园散步。", "[\u4e00-\u9fff]"),
        ("วันนี้อากาศดีมากเราไปเดินเล่นกัน", "[\u0e00-\u0e7f]"),
    ],
)
def test_scrambling_moves_whole_words_and_leaves_spaces_and_punctuation_in_place(text, word):
    made = copies(text)
    assert made
    for copy in made:
        assert copy != text and re.sub(word, "_", copy) == re.sub(word, "_", text)
        assert Counter(re.findall(word, copy)) == Counter(re.findall(word, text))


@pytest.mark.parametrize("text", ["", "Yes.", "Thank you all.", "no no no no no no", "!?!?!?"])
def test_a_text_with_no_clearly_wrong_order_gives_no_gold(text):
    assert not copies(text)


def reordered(index, original):
    words = original[:-1].lower().split()
    return " ".join(words[index + 1 :] + words[: index + 1]).capitalize() + "."


def reworded(index, original):
    return original.replace(" ", [" really ", " #NAME# ", " then, too, "][index], 1)


def test_gold_pairs_different_wordings_where_the_systems_do():
    pairs = gold_pairs(make_study(30, text=reworded))
    assert len(pairs) == 40
    assert not any(sorted(words_of(a)) == sorted(words_of(b)) for a, b in pairs)
    assert {word for pair in pairs for word in re.findall(r"\S*NAME\S*", " ".join(pair))} - {
        "#NAME#,",
        "#NAME#.",
    } == {"#NAME#"}


def test_among_reorderings_gold_has_the_same_words_and_only_an_original_is_right():
    study = make_study(30, text=reordered)
    spare = set(study.items.filter(sampled=False).values_list("text", flat=True))
    assert len(pairs := gold_pairs(study)) == 40
    assert all(a in spare and a != b and sorted(words_of(a)) == sorted(words_of(b)) for a, b in pairs)
    assert make_study(5, spare=0, slug="whole", text=reordered).gold.count() >= 15


def test_the_original_is_cased_and_spaced_as_the_outputs_are():
    study = make_study(30, text=lambda *given: reordered(*given).lower().replace(".", " ."))
    assert all(text.islower() and text.endswith(" .") for pair in gold_pairs(study) for text in pair)


def test_the_right_answer_is_never_an_output_that_is_itself_jumbled():
    def jumbled(index, original):
        return " ".join([*reversed(original[:-1].split()), "too" * (index + 1)])

    study = make_study(30, text=jumbled)
    assert {a for a, _ in gold_pairs(study)} <= set(sentences(40))


def test_gold_takes_the_uploaded_wording_of_sentences_outside_the_sample():
    lines = sentences(40)
    files = {f"{n}.txt": "\n".join(reworded(n, line) for line in lines) for n in range(3)}
    systems = [{"name": name, "file": name} for name in files]
    study = make(
        files | {"r.txt": "\n".join(lines)}, systems=systems, sentences={"file": "r.txt", "sample": 15}
    )
    launch_study(study)
    assert not study.items.filter(sampled=True, key__in=study.gold.values("key")).exists()
    assert sum(sorted(words_of(a)) != sorted(words_of(b)) for a, b in gold_pairs(study)) == 40


def test_two_studies_with_one_seed_have_different_gold():
    assert gold_pairs(make_study()) != gold_pairs(make_study(slug="clone"))


def test_uploaded_gold_replaces_the_automatic_and_gives_its_own_reasons(tmp_path):
    study = make_study(launch=False, screening={"quiz": 3, "quiz_pass": 0, "gold_rate": 0})
    open_study(study, parse_config(study.config), uploaded(tmp_path))
    assert [(gold.contents[1], gold.expected["choice"]) for gold in study.gold.order_by("id")] == [
        ("Here am I is.", "1"),
        ("NA", "2"),
        ("Yes.", "tie"),
    ]
    visitor = Visitor(study)
    while "I am here." not in visitor.texts:
        visitor.answer()
    assert "Two verbs." in visitor.answer(honest=False).answer(honest=False).page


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
    with pytest.raises(
        InputError, match=r"line 4: The answer is “tie”\. This study's judges cannot give a tie"
    ):
        uploaded(tmp_path, ties=False)
