import io
import re
from pathlib import Path

import pytest

from evaluation.config.study import StudyConfig, parse_config
from evaluation.studies.inputs.loading import read_config
from regen_core.errors import InputError
from regen_core.text.files import Upload

TOML = """slug = "news"
judgements_per_pair = 5
[sentences]
file = "refs.txt"
[[systems]]
name = "a"
file = "a.txt"
[[systems]]
name = "b"
lm = "b.arpa"
"""


def read(text, encoding="utf-8"):
    return read_config(Upload("study.toml", io.BytesIO(text.encode(encoding))))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("judgements_per", "judgments_per", 2, "Did you mean “judgements_per_pair”"),
        ("slug", "Slug", 1, "Did you mean “slug”"),
        ("[sentences]", "[sentence]", 3, "Did you mean “sentences”"),
        ('lm = "b', 'lmm = "b', 10, "Did you mean “lm”"),
        ("judgements_per_pair", "sample", 2, "belongs under [sentences]"),
        ('"b.arpa"', '"b.arpa"\nidentical = "show"', 11, "belongs at the top"),
        ("= 5", "= 0", 2, "greater than or equal to 1"),
        ("= 5", "= true", 2, "whole number"),
        ("= 5", '= 5\nidentical = "hide"', 3, "'skip' or 'show'"),
        ("= 5", '= 5\nexpected_order = ["a", "B"]', 3, "Did you mean “b”"),
        ("= 5", '= 5\npairs = [["a", "a"]]', 3, "both sides"),
        ('name = "b"', 'name = "A"', 9, "Two systems"),
        ('lm = "b.arpa"', "", 9, "has no outputs"),
        ('"a.txt"', '"a.txt"\nsolver = "exact"', 8, "does nothing"),
        ('"news"', '"my news"', 1, "cannot be a slug"),
        ('"news"', '"new"', 1, "name of a page"),
        ('"news"', '"news"\ntitle = "a\\u0000"', 2, "NUL"),
        ('"news"', "“news”", 1, "curly quotes"),
        ('"a.txt"', '"C:\\Users\\a.txt"', 7, "Write paths with /"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_mend(old, new, line, words):
    with pytest.raises(InputError) as caught:
        read(TOML.replace(old, new))
    assert (caught.value.file, caught.value.line) == ("study.toml", line)
    assert words in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_study(encoding):
    assert read(TOML.replace("\n", "\r\n"), encoding) == read(TOML)


@pytest.mark.parametrize(
    ("keys", "pairs"),
    [
        ({}, ["ab", "ac", "bc"]),
        ({"baseline": "b"}, ["ab", "bc"]),
        ({"pairs": [["c", "a"], ["a", "c"]]}, ["ac"]),
    ],
)
def test_which_pairs_are_compared(keys, pairs):
    config = parse_config({"slug": "s", "systems": [{"name": n, "file": n} for n in "abc"], **keys})
    assert config.system_pairs() == [tuple(pair) for pair in pairs]


def test_stopping_shortens_a_judges_batch_unless_it_is_given():
    assert read(TOML + "[stopping]\nenabled = true").pairs_per_judge == 12
    assert read("pairs_per_judge = 50\n" + TOML + "[stopping]\nenabled = true").pairs_per_judge == 50


def test_an_adequacy_question_shows_the_source_unless_told_not_to():
    adequacy = TOML + '[question]\npreset = "adequacy"\n'
    assert read(adequacy).question.show_source
    assert not read(adequacy + "show_source = false").question.show_source


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('lm = "m"\nlong_words = 9', "does nothing by itself"),
        ('lm = "m"\nlong_order = 2', "does nothing for a system with lm"),
        ('lm = "m"\nbeam = 0', "for tree systems"),
        ('corpus = "c"\nlong_order = 2\nlong_lm = "m"', "Both long_lm and long_order"),
        ('treebank = "t"\nmodel = "head-marked"', "Did you mean “head-marked-pos”"),
    ],
)
def test_a_generators_keys_must_make_sense_together(keys, words):
    with pytest.raises(InputError, match=words):
        read(TOML.replace('lm = "b.arpa"', keys))


def test_the_manual_lists_every_key():
    docs = Path(__file__).parents[2] / "docs"
    page = "".join(
        (docs / f"{name}.md").read_text() for name in ("configuration", "questions", "model-judges")
    )
    schema = StudyConfig.model_json_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section["properties"]}
    assert keys - set(re.findall(r"(\w+)]*`", page)) == set()
