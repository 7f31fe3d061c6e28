import gzip
import subprocess
import sys

import conllu as library
import pytest

from regen_core.errors import InputError
from regen_core.trees import is_treebank, parse_tree, read_treebank
from tests.trees.making import TEST, TRAIN, conllu

GOOD = conllu("Birds NOUN 2 nsubj", "sing VERB 0 root")


def read(tmp_path, content):
    path = tmp_path / "trees.conllu"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_treebank(path)


def agrees_with_the_library(trees, text):
    words = [[word for word in each if isinstance(word["id"], int)] for each in library.parse(text)]
    expected = [[(w["form"], w["upos"], w["head"], w["deprel"]) for w in each] for each in words]
    return [[(t.form, t.upos, t.head + 1, t.label) for t in tree.tokens] for tree in trees] == expected


def test_the_fixture_reads_as_the_library_reads_it():
    assert agrees_with_the_library(read_treebank(TRAIN), TRAIN.read_text())


@pytest.mark.parametrize("name", ["en_ewt-dev", "hi_pud", "ar_pud"])
def test_real_treebanks_read_as_the_library_reads_them(data, name):
    path = data / "treebanks" / f"{name}.conllu.gz"
    assert agrees_with_the_library(read_treebank(path), gzip.decompress(path.read_bytes()).decode())


def test_multiword_tokens_and_empty_nodes_are_not_words():
    lines = conllu("de ADP 3 case", "le DET 3 det", "pain NOUN 0 root").splitlines()
    blank = "\t_" * 8
    tree = parse_tree("\n".join(["# sent_id = fr-1", f"1-2\tdu{blank}", *lines, f"3.1\tmange{blank}"]))
    assert (tree.id, tree.words, tree.text) == ("fr-1", ["de", "le", "pain"], "de le pain")
    assert parse_tree(tree.conllu) == tree


def test_a_word_may_be_a_hash_an_underscore_or_hold_spaces():
    text = conllu("# SYM 0 root", "_ SYM 1 dep", "X NUM 1 nummod").replace("X", "10  000")
    assert parse_tree(text).words == ["#", "_", "10  000"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace("\n\n", "\n \t\n\n") + "# the end\n",
        lambda text: text.replace("\t", "    "),
    ],
)
def test_files_as_people_save_them(tmp_path, held_out, save):
    trees = read(tmp_path, save(TEST.read_text()))
    assert [(tree.id, tree.tokens) for tree in trees] == [(tree.id, tree.tokens) for tree in held_out]


@pytest.mark.parametrize(
    ("bad", "line", "cause"),
    [
        (conllu("a X 0 root", "b X 3 dep", "c X 2 dep"), 6, "cycle: “b” (2) -> “c” (3) -> “b” (2)"),
        (conllu("a X 2 dep", "b X 3 dep", "c X 2 dep"), 6, "no root, and its heads form a cycle"),
        (conllu("a X 0 root", "b X 2 dep"), 6, "cycle: “b” (2) -> “b” (2)"),
        (conllu("a X 0 root", "b X 7 dep"), 6, "there is no word 7"),
        (conllu("a X 0 root", "b X -1 dep"), 6, "there is no word -1"),
        (conllu("a X 0 root", "b X _ dep"), 6, "“b” has no head"),
        (conllu("a X 0 root", "b X one dep"), 6, "“one” as its head"),
        (conllu("a X 0 root", "b X 1 dep", "c X 0 root"), 7, "2 roots: “a” (1), “c” (3)"),
        (GOOD + GOOD, 7, "id 1 was already used on line 5"),
        (GOOD + "Birds sing.\n", 7, "has 1 column,"),
        (GOOD.replace("sing", "sing\tloudly"), 6, "has 11 columns"),
        (GOOD.replace("2\tsing", "x\tsing"), 6, "“x” is not a word's id"),
        (GOOD.replace("sing", ""), 6, "word 2 is empty"),
        ("1-2\tdu" + "\t_" * 8, 4, "it has no words"),
    ],
)
def test_a_bad_tree_is_reported_with_its_sentence_and_line(tmp_path, bad, line, cause):
    with pytest.raises(InputError) as caught:
        read(tmp_path, f"{GOOD}\n# sent_id = s2\n{bad}")
    error = caught.value
    assert (error.file, error.line) == (str(tmp_path / "trees.conllu"), line)
    assert error.cause.startswith("In sentence 2 (s2), ")
    assert cause in error.cause
    assert error.mend


@pytest.mark.parametrize("content", ["", "\n\n# only a comment\n"])
def test_a_file_with_no_sentences_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="no sentences"):
        read(tmp_path, content)


def test_parse_tree_takes_one_sentence():
    with pytest.raises(InputError, match="more than one"):
        parse_tree(f"{GOOD}\n{GOOD}")


def test_treebanks_are_known_by_name():
    names = ["a.conllu", "A.CONLL", "a.conllu.gz", "a.txt", "conllu", "a.conllu.txt"]
    assert list(filter(is_treebank, names)) == names[:3]


def test_reading_imports_nothing_heavy():
    code = (
        "import sys; from regen_core.trees import read_treebank; read_treebank(sys.argv[1])[0].text;"
        "print(*{'numba', 'kenlm', 'scipy', 'django', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, TEST], text=True) == "\n"
