import gc
import gzip
import io
import os
import random
import re

import pytest

from regen_core.errors import InputError
from regen_core.lm import load_model, read_header
from regen_core.ordering import order_bag
from regen_core.text.files import Upload

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.3
-0.7\t</s>
-0.5\ta\t-0.2
-0.6\tb\t-0.1

\\2-grams:
-0.2\t<s> a\t-0.15
-0.3\ta b\t-0.05
-0.4\tb </s>

\\3-grams:
-0.1\t<s> a b

\\end\\
"""
OTHERS = [
    "cdec-dummy.3gram.lm",
    "irstlm-sotu300.4gram.arpa",
    "kaldi-0.1k_3gram_unpruned.arpa",
    "kaldi-missing_backoffs.arpa",
    "kenlm-test_nounk.arpa",
    "pocketsphinx-100.lm.gz",
]


def load(folder, content, **options):
    (folder / "m.arpa").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_model(folder / "m.arpa", **options)


def read_ngrams(text):
    table, order = {}, 0
    for fields in filter(None, map(str.split, text.split("\\data\\\n")[-1].splitlines())):
        if title := re.fullmatch(r"\\(\d)-grams:", fields[0]):
            order = int(title[1])
        elif order and len(fields) > order:
            table[tuple(fields[1 : order + 1])] = float(fields[0]), sum(map(float, fields[order + 1 :]))
    return table


def back_off(table, words):
    """The definition of an ARPA model's score."""
    if words in table:
        return min(table[words][0], 0)
    return table.get(words[:-1], (0, 0))[1] + back_off(table, words[1:])


@pytest.mark.parametrize("name", OTHERS)
def test_models_from_other_toolkits_score_as_their_files_say(data, name):
    path, chance = data / "arpa" / name, random.Random(0)
    model = load_model(path)
    table = read_ngrams(
        (gzip.decompress(path.read_bytes()) if name.endswith("gz") else path.read_bytes()).decode()
    )
    phrases = [[word for word in ngram if not word.startswith("<")] for ngram in table]
    for _ in range(100):
        words = ("<s>", *chance.choice(phrases), *chance.choice(phrases), "</s>")
        ngrams = [words[max(0, end - model.order) : end] for end in range(2, len(words) + 1)]
        expected = sum(back_off(table, ngram) for ngram in ngrams)
        assert model.score(words[1:-1], tokenised=True) == pytest.approx(expected, abs=1e-3)
    has_unknown = ("<unk>",) in table or ("<UNK>",) in table
    assert any("no <unk>" in warning for warning in model.warnings) != has_unknown
    assert order_bag([*words[1:-1][:5], "zzz"], model, "tsp").optimal


def test_the_unigram_model_is_refused_with_its_reason(data):
    assert {path.name for path in (data / "arpa").iterdir()} == {*OTHERS, "pocketsphinx-turtle.ug.lm"}
    with pytest.raises(InputError, match="every order of a bag the same probability"):
        load_model(data / "arpa/pocketsphinx-turtle.ug.lm")


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        "Made by a toolkit\non Monday\n\n" + ARPA,
        ARPA.replace("\t", "  "),
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\n\n", "\n"),
        ARPA.replace("ngram 1=5", "ngram  1 =  5"),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.replace("-99", "-inf"),
        ARPA.encode("utf-8-sig"),
        ARPA.encode("utf-16"),
        gzip.compress(ARPA.encode()),
    ],
    ids=["plain", "preamble", "spaces", "crlf", "tight", "padded", "UNK", "inf", "bom", "utf-16", "gzip"],
)
def test_every_spelling_of_a_model_scores_alike(tmp_path, content):
    model = load(tmp_path, content)
    assert model.score(["a", "b"]) == pytest.approx(-0.2 - 0.1 - 0.05 - 0.4)
    assert model.score(["b", "zzz"]) == pytest.approx(-0.3 - 0.6 - 0.1 - 2 - 0.7)
    assert model.warnings == []


def test_a_missing_unk_gets_a_warning(tmp_path, capfd):
    model = load(tmp_path, ARPA.replace("-2\t<unk>\n", "").replace("1=5", "1=4"))
    assert "no <unk>" in model.warnings[0]
    assert model.score(["zzz"]) == pytest.approx(-101)
    assert capfd.readouterr() == ("", "")


def test_a_pruned_context_changes_no_score(tmp_path):
    model = load(tmp_path, ARPA.replace("-0.2\t<s> a\t-0.15\n", "").replace("2=3", "2=2"))
    assert model.score(["a", "b"]) == pytest.approx(-0.3 - 0.5 - 0.1 - 0.05 - 0.4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", "not an ARPA"),
        ("\\data\\", "mmap lm http", "KenLM binary"),
        ("\\data\\", "# regen tokeniser: later-2\n\\data\\", "line 1: .* Upgrade Regen"),
        ("2=3", "2=-3", "line 3: Expected 'ngram 2=COUNT'"),
        ("2=3", "2=999999999999", "line 3: .* the limit is 500,000,000"),
        ("2=3", "2=400000000", "header gives 400,000,000 2-grams, but there are 3"),
        ("2=3", "2=2", "line 16: There are more 2-grams"),
        ("3=1", "3=1\n" + "\n".join(f"ngram {n}=1" for n in range(4, 8)), "order is above 6"),
        ("-0.3\ta b", "oops\ta b", "line 15: Expected a log probability"),
        ("-0.3\ta b", "nan\ta b", "line 15: Expected a log probability"),
        ("-0.3\ta b", "-0.3\ta c", "line 15: The word 'c' is not among"),
        ("</s>", "end", "no </s>"),
        ("\\end\\\n", "", "cut short"),
    ],
)
def test_a_damaged_model_is_refused_with_the_line(tmp_path, monkeypatch, old, new, message):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(InputError, match=message):
        load(tmp_path, ARPA.replace(old, new))
    assert [path.name for path in tmp_path.iterdir()] == ["m.arpa"]


def test_the_limit_is_on_all_the_counts_together():
    upload = Upload("m.arpa", io.BytesIO(ARPA.encode()))
    assert read_header(upload, max_ngrams=9).counts == (5, 3, 1)
    with pytest.raises(InputError, match="line 4"):
        read_header(upload, max_ngrams=8)


def test_the_copy_of_an_upload_goes_with_its_model():
    model = load_model(Upload("m.arpa", io.BytesIO(ARPA.encode())))
    copy = model.path
    assert copy.exists()
    del model
    gc.collect()
    assert not copy.exists()


def test_a_pipe_is_refused_as_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "m.arpa")
    with pytest.raises(InputError, match="cannot come from a pipe"):
        load_model(tmp_path / "m.arpa")
