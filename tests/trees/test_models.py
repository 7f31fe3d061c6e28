import math
from collections import Counter
from itertools import pairwise

import pytest

from regen_core.errors import InputError
from regen_core.trees import MODELS, parse_tree, read_treebank, score_realiser, train_realiser
from regen_core.trees.bigrams import EDGE, Bigrams
from regen_core.trees.paper import PaperModel
from tests.trees.making import TRAIN, conllu, make_tree

WORDS = ("The DET 2 det", "dog NOUN 3 nsubj", "ran VERB 0 root")


def strings(*lines):
    pairs = (pair for line in lines for pair in pairwise([EDGE, *line.split(" "), EDGE]))
    return Counter(pairs)


def flatten(table):
    return {(before, after): count for before, row in table.items() for after, count in row.items()}


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("sentential", {"": "the dog ran"}),
        ("subtree-type", {"NOUN": "the dog", "VERB": "the dog ran"}),
        ("head-word", {"NOUN": "the dog", "VERB": "dog ran"}),
        ("pos", {"NOUN": "DET NOUN", "VERB": "NOUN VERB"}),
        ("head-marked-pos", {"NOUN": "DET NOUN\thead", "VERB": "NOUN VERB\thead"}),
    ],
)
def test_each_model_counts_the_strings_that_the_docs_describe(model, expected):
    counts = PaperModel.train(model, [make_tree(*WORDS)], "upos").counts
    assert {tag: flatten(table) for tag, table in counts.items()} == {
        tag: strings(line) for tag, line in expected.items()
    }


def test_subtree_type_counts_what_spelling_out_every_subtree_would(held_out):
    def span(tree, head):
        below = (span(tree, index) for index, token in enumerate(tree.tokens) if token.head == head)
        return sorted([head, *(index for each in below for index in each)])

    lines = {}
    for tree in held_out:
        for head, token in enumerate(tree.tokens):
            if len(indices := span(tree, head)) > 1:
                lines.setdefault(token.upos, []).append(" ".join(tree.words[i].lower() for i in indices))
    counts = PaperModel.train("subtree-type", held_out, "upos").counts
    assert {tag: flatten(table) for tag, table in counts.items()} == {
        tag: strings(*each) for tag, each in lines.items()
    }


def test_smoothed_probabilities_sum_to_one_and_leave_some_for_the_unseen():
    general = Bigrams({"a": {"b": 3, "c": 1}, "b": {"c": 2, "a": 1}})
    for model in (general, Bigrams({"a": {"b": 2}}, general)):
        for before in ("a", "b", "unseen", None):
            chances = [10 ** model.log10prob(before, after) for after in ("a", "b", "c", "unseen")]
            assert sum(chances) == pytest.approx(1)
            assert min(chances) > 0
    assert general.log10prob("a", "b") == pytest.approx(math.log10((3 - 0.75 + 0.75 * 2 * 2 / 8) / 4))


def test_best_leads_on_the_fixture_and_a_beam_helps(realisers, held_out):
    bleu = {model: score_realiser(realisers[model], held_out).bleu for model in MODELS}
    assert bleu.pop("best") > 90 > max(bleu.values())
    assert bleu["head-marked-pos"] > score_realiser(realisers["head-marked-pos"], held_out, beam=1).bleu


def test_best_learns_a_language_that_runs_backwards(held_out):
    def mirror(tree):
        size = len(tree.tokens)
        heads = [0 if token.head < 0 else size - token.head for token in tree.tokens]
        words = [
            f"{t.form[::-1]} {t.upos} {h} {t.label[::-1]}" for t, h in zip(tree.tokens, heads, strict=True)
        ]
        return make_tree(*words[::-1])

    realiser = train_realiser(map(mirror, read_treebank(TRAIN)))
    assert score_realiser(realiser, list(map(mirror, held_out))).bleu > 90


@pytest.mark.parametrize("pair", [("big", "red"), ("red", "big")])
def test_best_settles_like_siblings_by_words_that_it_only_saw_side_by_side(pair):
    def balls(first, second):
        return make_tree(f"{first} ADJ 3 amod", f"{second} ADJ 3 amod", "balls NOUN 0 root")

    elsewhere = make_tree(f"{pair[0]} X 2 dep", f"{pair[1]} X 0 root")
    realiser = train_realiser([balls("old", "wet"), balls("wet", "old")] * 5 + [elsewhere] * 10)
    assert realiser.realise(balls("big", "red")).words == [*pair, "balls"]


def test_best_uses_subtree_sizes():
    def sentence(number, short, long):
        words = [f"v{number} VERB 0 root"]
        for size in (short, long):
            start = len(words) + 1
            words += [f"n{number}-{size} NOUN 1 obl"]
            words += [f"n{number}-{size}-{step} NOUN {start + step} nmod" for step in range(size)]
        return make_tree(*words)

    realiser = train_realiser([sentence(number, 2, 7) for number in range(30)])
    for number in range(100, 110):
        assert realiser.realise(sentence(number, 7, 2)).words[1] == f"n{number}-2"


def test_tags_come_from_xpos_if_there_is_any_and_can_be_chosen():
    upos_only = conllu(*WORDS)
    both = (
        upos_only.replace("DET\t_", "DET\tDT").replace("NOUN\t_", "NOUN\tNN").replace("VERB\t_", "VERB\tVBD")
    )
    assert train_realiser([parse_tree(upos_only)], "pos").tags == "upos"
    assert train_realiser([parse_tree(both)], "pos", tags="upos")._scorer.counts.keys() == {"NOUN", "VERB"}
    realiser = train_realiser([parse_tree(both)], "pos")
    assert realiser._scorer.counts.keys() == {"NN", "VBD"}
    assert [realiser.missing_columns([parse_tree(text)]) for text in (both, upos_only)] == [[], ["XPOS"]]


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [
        (WORDS, {"model": "neural"}, "no tree model"),
        (WORDS, {"tags": "penn"}, "no column of tags"),
        (WORDS, {"tags": "xpos"}, "no XPOS tags"),
        (["a _ 2 dep", "b _ 0 root"], {"model": "pos"}, "no UPOS tags"),
        (["Hello INTJ 0 root"], {}, "no word order to learn"),
    ],
)
def test_training_that_cannot_work_is_refused(words, options, cause):
    with pytest.raises(InputError, match=cause):
        train_realiser([make_tree(*words)], **options)


def test_progress_rises_to_the_end(held_out):
    shares = []
    train_realiser(held_out, progress=lambda stage, share: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_the_papers_figure_on_the_ewt_development_set(data):
    train, dev = (read_treebank(data / "treebanks" / f"en_ewt-{part}.conllu.gz") for part in ("train", "dev"))
    realiser = train_realiser(train, "head-marked-pos")
    assert score_realiser(realiser, dev).bleu >= 60
    nearest, beam, exact = (score_realiser(realiser, dev[:200], beam=beam) for beam in (1, 30, 0))
    assert beam.bleu >= max(exact.bleu - 2, nearest.bleu + 20)
    assert exact.optimal == 200


@pytest.mark.parametrize("name", ["hi_pud", "ar_pud"])
def test_best_is_far_ahead_in_hindi_and_arabic(data, name):
    trees = read_treebank(data / "treebanks" / f"{name}.conllu.gz")
    best, paper = (
        score_realiser(train_realiser(trees[:400], model), trees[600:700]).bleu
        for model in ("best", "head-marked-pos")
    )
    assert best > max(70, paper + 10)
