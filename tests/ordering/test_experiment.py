import json

import pytest
from sacrebleu import corpus_bleu

from regen_core.errors import InputError
from regen_core.ordering import order_bag
from regen_core.ordering.experiment import paper_systems, run_systems
from regen_core.ordering.systems import System
from tests.reference import FIXTURES

SENTENCE = "mat the on sat cat the , river the along walked children the and market the at bread fresh bought"
WORDS = f"{SENTENCE} farmer the morning the in .".split()
FIRST, SECOND = WORDS[:7], WORDS[7:]


def test_pieces_are_ordered_apart_and_joined_in_turn(toy_models):
    model = toy_models[3]
    found = System(model, chop=20).regenerate(WORDS)
    assert found.words == order_bag(FIRST, model).words + order_bag(SECOND, model).words
    assert found.optimal


def test_four_words_or_fewer_are_left_as_they_were_only_when_chopping(toy_models):
    chopping, whole = System(toy_models[3], chop=20), System(toy_models[3])
    assert chopping.regenerate(FIRST[2:6]).words == FIRST[2:6] != whole.regenerate(FIRST[2:6]).words
    assert chopping.regenerate(FIRST[1:6]).words == whole.regenerate(FIRST[1:6]).words != FIRST[1:6]


def test_the_papers_systems_part_ways_past_eighteen_words(toy_models):
    def treatment(words):
        steps = {name: system.plan(words)[0] for name, system in paper_systems(toy_models).items()}
        return {name: (step.model.order, step.search.solver) for name, step in steps.items()}

    short = {"2g": (2, "exact"), "3g": (3, "exact")} | dict.fromkeys(["4g+heur", "4g+3g", "4g"], (4, "exact"))
    assert len(SECOND) == 19
    assert treatment(SECOND[:18]) == short
    assert treatment(SECOND) == short | {"4g+heur": (4, "nearest"), "4g+3g": (3, "exact")}


def test_pieces_are_counted_and_shared_between_systems(toy_models):
    totals = set()
    sentences = [WORDS, [], FIRST[:3]]
    outcomes = run_systems(
        paper_systems(toy_models), sentences, progress=lambda done, total: totals.add(total)
    )
    heuristic = outcomes["4g+heur"]
    assert (heuristic.pieces, heuristic.kept, heuristic.long, heuristic.proved) == (3, 1, 1, 1)
    assert outcomes["4g"].proved == 2
    assert totals == {3 + 4}


def test_a_piece_too_large_for_its_solver_is_refused_before_any_work(toy_models):
    systems = paper_systems(toy_models, solver="tsp")
    with pytest.raises(InputError, match=r"line 2: .* too large"):
        run_systems(systems, [FIRST, SECOND[:18]], progress=lambda done, total: pytest.fail("Work began."))


def test_bleu_is_that_of_the_reference_solvers_orders(small_models, news):
    sentences = [row["tokens"] for row in news if 5 <= row["words"] <= 20]
    outcome = run_systems({"one": System(small_models[3], tokenised=True)}, sentences)["one"]
    assert outcome.bleu.bleu == pytest.approx(35.2, abs=0.5)  # Ties between orders move it.


def test_one_command_prints_table_3_and_figure_3(regen, tmp_path):
    test = FIXTURES / "example/reference.txt"
    arguments = ["experiment", test, "--corpus", FIXTURES / "corpus.txt", "--unchopped"]
    report = json.loads(regen(*arguments, "--json", "-o", tmp_path / "out", "--jobs", 2).stdout)["tests"][0]
    rows = [line.split() for line in regen(*arguments).stdout.splitlines()]
    originals = test.read_text().splitlines()
    assert [system["name"] for system in report["systems"]] == [
        "2g",
        "3g",
        "4g+heur",
        "4g+3g",
        "4g",
        "4g-whole",
    ]
    assert len(report["examples"]) == 3
    for system in report["systems"]:
        assert [system["name"], system["solver"], f"{system['bleu']:.1f}"] in [row[:3] for row in rows]
    for example in report["examples"]:
        assert example["reference"] == originals[example["line"] - 1]
        for output in example["outputs"]:
            written = (tmp_path / f"out/{output['system']}.txt").read_text().splitlines()
            assert written[example["line"] - 1] == output["text"]
            assert [output["system"], f"{output['bleu']:.1f}", *output["text"].split()] in rows


def test_the_table_scores_the_files_that_it_writes(regen, toy_models, tmp_path):
    lines = [" ".join(WORDS), "", "the cat sat on the mat ."]
    (tmp_path / "test.tok").write_text("\n".join(lines))
    models = [f"--lm={model.path}" for model in toy_models.values()]
    done = regen("experiment", "test.tok", *models, "--tokenised", "--json", "-o", "out", cwd=tmp_path)
    for system in json.loads(done.stdout)["tests"][0]["systems"]:
        written = (tmp_path / f"out/{system['name']}.txt").read_text().splitlines()
        assert system["bleu"] == pytest.approx(corpus_bleu(written, [lines]).score)


@pytest.mark.parametrize("orders", [(), (2, 3), (2, 3, 4, 4)])
def test_the_command_needs_one_model_of_each_order(regen, toy_models, orders):
    done = regen("experiment", FIXTURES / "bags.txt", *(f"--lm={toy_models[n].path}" for n in orders))
    assert (done.returncode, done.stdout) == (2, "")
    assert "The experiment needs" in done.stderr
