from random import Random

import numpy as np
import pytest

from regen_core.lm import load_model
from regen_core.ordering.exact import ngrams, proof
from tests.ordering.exact.oracles import LETTERS, WITH_UNKNOWN, best_by_subsets, close_to, solve
from tests.reference import every_order


@pytest.mark.parametrize("order", [2, 3, 4, 5, 6])
def test_equals_brute_force_with_repeated_and_unknown_words(dense_models, order):
    model, random = dense_models[order], Random(order)
    for size in [0, 1, 2, 2, 3, 4, 5, 6, 7] * 8:
        words = random.choices(random.sample(WITH_UNKNOWN, random.choice([2, 4, 14])), k=size)
        found = solve(words, model)
        assert found.optimal and found.gap == 0
        assert found.log10prob == close_to(every_order(words, model)[0]), words


@pytest.mark.parametrize("words", [["a"] * 300, ["x", "y", "z"] * 30, ["a"] * 70 + ["b"]])
def test_long_bags_of_few_distinct_words_are_proved(dense_models, words):
    found = solve(words, dense_models[4])
    rotations = (words[cut:] + words[:cut] for cut in range(len(words)))
    assert found.optimal
    assert found.log10prob == close_to(max(dense_models[4].score(order) for order in rotations))


@pytest.mark.parametrize("order", [2, 3, 4, 6])
def test_lattices_alone_reach_the_optimum(dense_models, counted, order):
    model, random = dense_models[order], Random(order)
    for _ in range(12):
        words = random.choices(WITH_UNKNOWN, k=random.randint(8, 10))
        found = solve(words, model)
        assert found.optimal
        assert found.log10prob == close_to(best_by_subsets(words, model)), words
    assert counted


def test_lattices_agree_with_the_beam_on_longer_bags(dense_models, request):
    bags = [Random(seed).choices(LETTERS, k=18) for seed in range(10)]
    expected = [solve(words, dense_models[4]).log10prob for words in bags]
    counted = request.getfixturevalue("counted")
    assert [solve(words, dense_models[4]).log10prob for words in bags] == close_to(expected)
    assert len(counted) > len(bags)


@pytest.mark.parametrize("size", [6, 14, 24])
def test_the_order_of_the_input_never_reaches_the_output(dense_models, size):
    random = Random(size)
    words = [*random.choices(LETTERS, k=size - 3), "x", "y", "z"]  # The unknown words tie.
    answers = [solve(random.sample(words, size), dense_models[3], nbest=3).nbest for _ in range(4)]
    assert all(answer == answers[0] for answer in answers)


def test_bad_prices_only_slow_the_proof(dense_models, counted, monkeypatch):
    model, words = dense_models[3], Random(0).choices(LETTERS, k=10)
    monkeypatch.setattr(proof, "estimate_prices", lambda graph, counts, *_: -4.0 * np.arange(len(counts)))
    found = solve(words, model)
    assert found.optimal
    assert found.log10prob == close_to(best_by_subsets(words, model))


def write_odd_model(path, random):
    """A pruned 4-gram with positive backoffs, and n-grams that score worse than backing off."""
    levels = [[(word,) for word in ["<s>", "</s>", "<unk>", *"abcde"]]]
    for _ in range(3):
        longer = [(*gram, word) for gram in levels[-1] if gram[-1] != "</s>" for word in [*"abcde", "</s>"]]
        levels.append([gram for gram in longer if random.random() < (0.6 if gram[1:] in levels[-1] else 0.1)])
    lines = ["\\data\\", *(f"ngram {n}={len(level)}" for n, level in enumerate(levels, 1))]
    for n, level in enumerate(levels, 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in level:
            score = random.choices([random.uniform(-4, -2), -99, "-inf"], [30, 1, n > 1])[0]
            backoff = f"\t{random.choice([0, random.uniform(-1, 0.5)])}" if n < 4 else ""
            lines.append(f"{score}\t{' '.join(gram)}{backoff}")
    path.write_text("\n".join([*lines, "", "\\end\\", ""]))
    return path


@pytest.mark.parametrize("seed", range(6))
def test_equals_brute_force_on_odd_models(tmp_path, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(ngrams, "is_direct", lambda scorer: False)
    random = Random(seed)
    model = load_model(write_odd_model(tmp_path / "odd.arpa", random))
    for _ in range(30):
        words = random.choices("abcdex", k=random.randint(2, 7))
        found = solve(words, model)
        assert found.optimal
        assert found.log10prob == close_to(every_order(words, model)[0]), words


def test_is_exact_on_other_toolkits_models(data):
    random = Random(0)
    for name in ("irstlm-sotu300.4gram.arpa", "kaldi-missing_backoffs.arpa", "kenlm-test_nounk.arpa"):
        model = load_model(data / "arpa" / name)
        longest = model.path.read_text().split(f"\\{model.order}-grams:")[1].splitlines()
        grams = [line.split()[1 : model.order + 1] for line in longest if line.startswith("-")]
        for _ in range(10):
            words = [word for gram in random.choices(grams, k=3) for word in gram if "s>" not in word][:8]
            assert solve(words, model).log10prob == close_to(best_by_subsets(words, model)), (name, words)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_proves_every_reference_optimum(small_models, news, order):
    rows = [row for row in news if f"small{order}_best" in row]
    assert len(rows) == 843
    for row in rows:
        found = solve(row["tokens"], small_models[order])
        assert found.optimal
        assert found.log10prob == pytest.approx(row[f"small{order}_best"], abs=0.01), row["line"]
