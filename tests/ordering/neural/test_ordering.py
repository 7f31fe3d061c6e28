import json
import random
import shutil
import sys
from itertools import count, permutations
from math import log

import pytest

from regen_core.errors import InputError
from regen_core.ordering import load_neural_model, order_bag
from regen_core.ordering.neural.scoring import NGRAM_WEIGHT
from tests.ordering.neural.tiny import save_tiny_model
from tests.reference import FIXTURES

slow = pytest.mark.slow
WORDS = ["the", "children", "walked", "along", "the", "river", "in", "New", "York", "."]


def plain_scorer(folder):
    """Score a text as Transformers' own examples do: whole, and with no cache."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network, tokeniser = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)

    def score(text):
        tokens = [0, *tokeniser.encode(text)]
        with torch.no_grad():
            rows = network(torch.tensor([tokens])).logits[0].log_softmax(-1)
        end = rows[-1, [0, *tokeniser.encode("\n")]].logsumexp(0)
        return float(rows[range(len(tokens) - 1), tokens[1:]].sum() + end) / log(10)

    return score


def test_without_the_extra_the_install_command_is_given(regen, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = regen("order", FIXTURES / "bags.txt", "--lm", "not-read.arpa", "--neural", "gpt2")
    assert (done.returncode, done.stdout) == (2, "")
    assert 'pip install ".[neural]"' in done.stderr


@slow
@pytest.mark.parametrize(("kind", "shares"), [("gpt2", True), ("llama", True), ("bloom", False)])
def test_a_small_bag_gets_the_best_order_by_brute_force(toy_models, tmp_path, kind, shares):
    neural, score = load_neural_model(save_tiny_model(tmp_path, kind)), plain_scorer(tmp_path)
    model, words = toy_models[3], ["1", "22", "345", "6"]  # Numbers have no case to choose.
    found = order_bag(words, model, neural=neural, nbest=5, neural_budget=200)
    joint = lambda order: score(" ".join(order)) + NGRAM_WEIGHT * model.score(order)  # noqa: E731
    assert found.words == list(max(permutations(words), key=joint))
    assert len({tuple(candidate.words) for candidate in found.nbest}) == 5
    for candidate in found.nbest:
        assert candidate.neural_log10prob == pytest.approx(score(" ".join(candidate.words)), abs=0.01)
        assert candidate.log10prob == pytest.approx(model.score(candidate.words))
    assert neural._shares_prefixes == shares


@slow
def test_neither_the_order_nor_the_case_of_the_words_matters(toy_models, tiny):
    first = order_bag(WORDS, toy_models[3], neural=tiny, neural_budget=30)
    assert (sorted(first.words), first.optimal, first.bound, first.note) == (sorted(WORDS), False, None, "")
    for seed in range(3):
        words = random.Random(seed).sample(WORDS, len(WORDS))
        words[0] = words[0].title()
        found = order_bag(words, toy_models[3], neural=tiny, neural_budget=30)
        assert " ".join(found.words).lower() == " ".join(first.words).lower()


@slow
@pytest.mark.parametrize("solver", ["exact", "nearest"])
def test_constraints_hold_in_every_listed_order(toy_models, tiny, solver):
    phrases = [["New", "York"], ["along", "the", "river"]]
    found = order_bag(
        WORDS, toy_models[3], solver, neural=tiny, phrases=phrases, first="in", last="York", nbest=24
    )
    texts = {" ".join(candidate.words) for candidate in found.nbest}
    assert len(texts) == 24
    for text in texts:
        assert sorted(text.split()) == sorted(WORDS)
        assert text.startswith("in ") and text.endswith(" New York") and "along the river" in text


@slow
@pytest.mark.parametrize(
    "words", [[], ["one"], ["a"] * 5, ["<end>", "<s>", "", "a b", "\n", '"', "n't", "猫", "ß"]]
)
def test_any_words_come_back_as_they_were(toy_models, tiny, words):
    found = order_bag(words, toy_models[3], neural=tiny, neural_budget=20)
    assert (sorted(found.words), found.optimal) == (sorted(words), False)


@slow
@pytest.mark.parametrize("limit", [0, 0.05, 0.3, 1])
def test_the_time_limit_holds_on_a_clock_that_ticks_when_it_is_read(toy_models, tiny, monkeypatch, limit):
    ticks = count()
    monkeypatch.setattr("time.perf_counter", lambda: next(ticks) / 1000)
    found = order_bag(WORDS * 2, toy_models[3], neural=tiny, time_limit=limit, neural_budget=10_000)
    assert found.seconds < limit + 0.01
    assert sorted(found.words) == sorted(WORDS * 2)
    assert "time" in found.note


@slow
def test_a_bag_too_long_for_the_model_says_whose_order_it_has(toy_models, tiny):
    found = order_bag(["zq" * 50, "qz" * 50, "xx" * 50], toy_models[3], neural=tiny)
    assert "context length" in found.note and "n-gram model's order" in found.note
    assert found.nbest[0].neural_log10prob is None


@slow
def test_only_a_causal_model_in_safetensors_is_loaded_and_its_code_is_not_run(tiny_folder, tmp_path):
    def refusal(name):
        with pytest.raises(InputError) as caught:
            load_neural_model(name)
        return str(caught.value)

    folder = shutil.copytree(tiny_folder, tmp_path / "custom")
    config = json.loads((folder / "config.json").read_text())
    code = {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"},
    }
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(json.dumps(config | code))
    assert "custom code" in refusal(folder)
    assert not (tmp_path / "ran").exists()
    (folder / "config.json").write_text(json.dumps(config | {"n_layer": 3}))
    assert "no weights for" in refusal(folder)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "safetensors format" in refusal(folder)
    assert "not a causal" in refusal(save_tiny_model(tmp_path, "bert"))
    assert "neither a model's folder" in refusal(tmp_path / "missing")


@slow
def test_the_commands_take_a_folder_and_workers_agree(regen, toy_models, tiny_folder, tmp_path):
    (tmp_path / "bags.txt").write_text("mat the on sat cat The .\n\nriver the along walked children The .\n")
    neural = ["--neural", tiny_folder, "--neural-budget", 20, "--json"]
    runs = [
        regen("order", "bags.txt", "--lm", toy_models[3].path, *neural, "-j", n, cwd=tmp_path) for n in (1, 2)
    ]
    alone, forked = ([json.loads(line) for line in done.stdout.splitlines()] for done in runs)
    assert [record["text"] for record in alone] == [record["text"] for record in forked]
    assert [record["optimal"] for record in alone] == [False] * 3
    assert alone[0]["neural_log10prob"] < 0 and "Warning" not in runs[0].stderr
    models = [f"--lm={model.path}" for model in toy_models.values()]
    for options in ([], ["--solvers=exact"]):
        done = regen("experiment", "bags.txt", *models, *neural, *options, cwd=tmp_path)
        last = json.loads(done.stdout)["tests"][0]["systems"][-1]
        assert (last["name"], last["proved"]) == ("neural", 0)


@slow
def test_a_model_from_the_hub_mends_what_the_ngram_model_cannot(toy_models):
    pytest.importorskip("transformers", reason="needs the neural extra")
    words = "the president of france did n't sign the treaty .".split()  # noqa: SIM905
    found = order_bag(words, toy_models[3], neural=load_neural_model("distilbert/distilgpt2"), time_limit=600)
    assert found.words == words != order_bag(words, toy_models[3]).words
