import json
import math
from random import Random

import pytest

from regen_core.errors import InputError
from regen_core.text.bleu import choose_tokeniser, score_bleu

# Horvat and Byrne (2014), Figure 3: each reference, with three outputs and their published scores.
FIGURE_3 = {
    "meanwhile , azim stated that 10 people were killed and 94 injured in yesterday 's clashes .": {
        "meanwhile , azim and 10 people were injured in clashes yesterday 's stated that killed 94 .": 21.4,
        "azim , meanwhile stated that 94 people were killed and 10 injured in yesterday 's clashes .": 50.4,
        "meanwhile , azim stated that 94 people were killed and 10 injured in yesterday 's clashes .": 66.3,
    },
    "zinni indicated in this regard that president mubarak wants egypt to work with the west .": {
        "egypt wants zinni in this regard to work with president mubarak indicated that the west .": 24.9,
        "zinni wants egypt to work with the west that president mubarak indicated in this regard .": 63.4,
        "work with zinni indicated that president mubarak wants the west to egypt in this regard .": 30.6,
    },
    "he stressed that this direction is taking place in all major cities of the world .": {
        "he stressed that the world is taking place in this direction of all major cities .": 33.9,
        "he stressed that all major cities of the world is taking place in this direction .": 58.0,
        "he stressed that this direction is taking place in all major cities of the world .": 100.0,
    },
}


def test_the_command_gives_the_nine_scores_of_figure_3(regen, tmp_path):
    rows = [(ref, hyp, score) for ref, outputs in FIGURE_3.items() for hyp, score in outputs.items()]
    references, hypotheses, published = zip(*rows, strict=True)
    (tmp_path / "ref").write_text("\n".join(references))
    (tmp_path / "hyp").write_text("\n".join(hypotheses))
    document = json.loads(regen("bleu", tmp_path / "hyp", tmp_path / "ref", "--json").stdout)
    assert document.keys() == {"bleu", "sentences", "signature"}
    assert tuple(round(score, 1) for score in document["sentences"]) == published
    assert "case:lc" in document["signature"]


def test_the_corpus_score_pools_counts_and_penalises_brevity():
    score = score_bleu(["a b c d e", "f g h x"], ["a b c d e", "f g h i j k"])
    precision = (8 / 9 * 6 / 7 * 4 / 5 * 2 / 3) ** 0.25
    assert score.bleu == pytest.approx(100 * math.exp(1 - 11 / 9) * precision)


def test_case_counts_only_when_asked():
    pair = ["The cat sat on it"], ["the cat sat on it"]
    assert score_bleu(*pair).bleu == 100
    assert score_bleu(*pair, lowercase=False).bleu < 70


def test_short_and_empty_outputs_have_scores():
    assert score_bleu(["Yes", ""], ["Yes", "No"]).sentences == [100, 0]


def test_chinese_is_scored_by_character():
    score = score_bleu(["我们明天去北京看朋友"], ["我们今天去北京看朋友"])
    assert "tok:zh" in score.signature
    assert 50 < score.bleu < 100


@pytest.mark.parametrize(("hypotheses", "references"), [([], []), (["a"], ["a", "b"])])
def test_lists_must_match_and_hold_something(hypotheses, references):
    with pytest.raises(InputError):
        score_bleu(hypotheses, references)


def test_the_command_names_the_line_where_the_files_part(regen, tmp_path):
    (tmp_path / "hyp").write_text("a\n")
    (tmp_path / "ref").write_text("a\nb\n")
    done = regen("bleu", "hyp", "ref", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "hyp, line 2" in done.stderr


def test_the_command_ignores_spare_blank_lines_and_warns_of_split_accents(regen, tmp_path):
    (tmp_path / "hyp").write_text("a b\ncafe\u0301\n \n\n", encoding="utf-8")
    (tmp_path / "ref").write_text("a b\ncaf\xe9\n", encoding="utf-8")
    done = regen("bleu", "hyp", "ref", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["sentences"] == [100, 0]
    assert "NFC" in done.stderr


@pytest.mark.parametrize(
    ("text", "language", "tokeniser"),
    [
        ("ありがとうございます", "", "char"),
        ("私は明日東京へ行きます。", "", "char"),
        ("東京都知事選挙", "ja-JP", "char"),
        ("东京都知事选举", "", "zh"),
        ("约翰・史密斯昨天在 New York 发表了重要讲话。", "", "zh"),
        ("ฉันชอบกินข้าวผัด", "", "char"),
        ("ខ្ញុំស្រលាញ់អ្នក", "", "char"),
        ("나는 내일 서울에 갑니다 .", "ko", "13a"),
        ("The sign on the door said 出口 and nothing else.", "", "13a"),
        ("watashi wa ashita ikimasu", "ja", "13a"),
    ],
)
def test_the_tokeniser_follows_the_language_and_the_script(text, language, tokeniser):
    assert choose_tokeniser([text], language) == tokeniser
    assert score_bleu([text], [text]).bleu == pytest.approx(100)


@pytest.mark.parametrize("tokeniser", ["13a", "zh", "char"])
def test_every_score_is_sacrebleus_own(tokeniser):
    from sacrebleu.metrics import BLEU

    random = Random(1)
    pieces = [*"aAb5.,-東 \n\u00a0", " ", " ", "a b ", "&amp;", "<skipped>"]
    texts, references = (["".join(random.choices(pieces, k=n % 30)) for n in range(300)] for _ in range(2))
    corpus, single = (BLEU(lowercase=True, tokenize=tokeniser, effective_order=on) for on in (False, True))
    found = score_bleu(texts, references, tokeniser=tokeniser)
    assert found.bleu == pytest.approx(corpus.corpus_score(texts, [references]).score)
    expected = [
        single.sentence_score(text, [each]).score for text, each in zip(texts, references, strict=True)
    ]
    assert found.sentences == pytest.approx(expected)
    assert found.signature == str(corpus.get_signature())
