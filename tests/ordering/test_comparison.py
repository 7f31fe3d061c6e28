import json
import random

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from regen_core.ordering import Bag, Search, bootstrap
from regen_core.ordering.bootstrap import bootstrap_differences
from tests.reference import FIXTURES

REFERENCES = (FIXTURES / "corpus.txt").read_text().lower().splitlines()[:12]


def spoil(seed, swaps):
    generator, texts = random.Random(seed), []
    for words in map(str.split, REFERENCES):
        for _ in range(swaps):
            words.insert(generator.randrange(len(words)), words.pop())
        texts.append(" ".join(words))
    return texts


def test_the_bootstrap_is_that_of_rescoring_each_resample(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 100)
    a, b, generator = spoil(0, 2), spoil(1, 1), np.random.default_rng(3)

    def gap(rows):
        references = [[REFERENCES[i] for i in rows]]
        return np.diff([corpus_bleu([texts[i] for i in rows], references).score for texts in (a, b)])[0]

    gaps = [gap(generator.integers(12, size=12)) for _ in range(100)]
    (found,) = bootstrap_differences({"a": a, "b": b}, REFERENCES, seed=3)
    assert found.difference == pytest.approx(gap(range(12)))
    assert found.interval == pytest.approx(np.percentile(gaps, [2.5, 97.5]))


def test_equal_outputs_do_not_differ_and_few_sentences_show_nothing():
    same, better, _ = bootstrap_differences({"a": spoil(0, 3), "b": spoil(0, 3), "c": REFERENCES}, REFERENCES)
    assert (same.difference, same.interval, same.p) == (0, (0, 0), 1)
    assert better.interval[0] > 0 and better.holm_p == pytest.approx(3 * better.p) and better.p < 0.002
    (few,) = bootstrap_differences({"a": spoil(0, 3)[:3], "b": REFERENCES[:3]}, REFERENCES[:3])
    assert (few.difference > 0, few.interval, few.p) == (True, None, None)


def test_one_command_compares_solvers_on_the_same_bags(regen, toy_models, tmp_path):
    lines = ["the old farmer walked on the river .", "", "a " * 9, "she sat along the fresh morning"]
    (tmp_path / "test.tok").write_text("\n".join(lines))
    model = toy_models[2]
    arguments = [
        "experiment",
        "test.tok",
        "--lm",
        model.path,
        "--tokenised",
        "--solvers=tsp,nearest",
        "--max-words=8",
    ]
    report = json.loads(regen(*arguments, "--json", "-o", "out", cwd=tmp_path).stdout)["tests"][0]
    rows = [
        line.split() for line in regen(*arguments, "--plot", "plot.svg", cwd=tmp_path).stdout.splitlines()
    ]
    assert [row["name"] for row in report["systems"]] == ["exact", "tsp", "nearest-30", "nearest-1"]
    assert [row["proved"] for row in report["systems"]] == [2, 2, 0, 0]
    assert len(report["differences"]) == 6
    assert (tmp_path / "out/reference.txt").read_text().splitlines() == lines[::3]
    for row in report["systems"]:
        written = (tmp_path / f"out/{row['name']}.txt").read_text().splitlines()
        assert row["bleu"] == pytest.approx(corpus_bleu(written, [lines[::3]]).score)
        assert row["log10prob"] == pytest.approx(np.mean(list(map(model.kenlm.score, written))), abs=1e-4)
        assert [row["name"], f"{row['log10prob']:.3f}", str(row["best"])] in [cells[:3] for cells in rows]
        assert row["name"] in (tmp_path / "plot.svg").read_text()
    assert "$</text>" not in (tmp_path / "plot.svg").read_text()
    assert report["systems"][0]["best"] == 2 > report["systems"][-1]["best"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--plot=a.svg"], "Add --solvers"),
        (["--solvers", "--plot=a.doc"], "format is unknown"),
        (["--solvers=best"], "no solver called"),
        (["--solvers=exact", "--max-words=2"], "Raise --max-words"),
        (["--solvers=tsp", "--max-words=30"], "line 2: "),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(regen, toy_models, tmp_path, options, message):
    (tmp_path / "test.txt").write_text("one\n" + " ".join("abcdefghijklmnopqrst"))
    done = regen("experiment", "test.txt", "--lm", toy_models[4].path, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_scoring_and_reranking_a_list_count_towards_the_time_limit(toy_models, monkeypatch):
    clock = [0.0]

    def score(*arguments, **options):
        clock[0] += 0.1
        return -1.0

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    monkeypatch.setattr(type(toy_models[4]), "score", score)
    search = Search(nbest=1000, time_limit=40, rerank=toy_models[4])
    found = search.order(Bag(tuple("abcdefghij")), toy_models[2])
    assert found.seconds == pytest.approx(40, abs=0.2)
    assert not found.optimal and f"after scoring {len(found.nbest)} of" in found.note
