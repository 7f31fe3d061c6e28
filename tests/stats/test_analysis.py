import json
import random

import pytest
from scipy.stats import binomtest

from regen_core.errors import InputError
from regen_core.stats import Design, Judgement, Judgements, Stopping, analyse

TABLE_5 = [("2g", "3g", 124, 142, 234), ("2g", "4g", 102, 124, 274), ("3g", "4g", 92, 201, 207)]


def results(rows, **design):
    document = analyse(Judgements.from_rows(rows), Design(**design))
    assert json.loads(json.dumps(document, allow_nan=False)) == document
    return document


def codes(document):
    return {note["code"] for note in document["notes"]}


def test_the_papers_counts_give_its_preferences_and_p_values(counted_rows):
    document = results(counted_rows(*TABLE_5))
    pairs = document["pairs"]
    assert document["judgements"] == 1500
    assert [(p["a"], p["b"], p["a_wins"], p["ties"], p["b_wins"]) for p in pairs] == TABLE_5
    assert [round(100 * p["b_preference"], 1) for p in pairs] == [65.4, 72.9, 69.2]
    assert [f"{p['sign_p_b_better']:.1e}" for p in pairs] == ["3.2e-09", "1.3e-19", "1.2e-11"]
    assert {p["verdict"] for p in pairs} == {"b_better"}
    middle = document["systems"][1]
    assert (middle["name"], middle["wins"], middle["losses"]) == ("3g", 326, 331)
    assert round(middle["expected_wins"], 3) == 0.481


@pytest.mark.parametrize(("a_wins", "b_wins"), [(0, 1), (7, 0), (5, 5), (3, 11), (480, 560)])
def test_sign_tests_equal_scipys_binomial_test(counted_rows, a_wins, b_wins):
    (pair,) = results(counted_rows(("a", "b", a_wins, 3, b_wins)))["pairs"]
    for side, wins in (("a", a_wins), ("b", b_wins)):
        exact = binomtest(wins, a_wins + b_wins, alternative="greater").pvalue
        assert pair[f"sign_p_{side}_better"] == pytest.approx(exact, rel=1e-9)


def test_the_design_orders_systems_and_lists_pairs_that_were_never_shown(counted_rows):
    rows = counted_rows(("a", "z", 10, 0, 30))
    first, second = results(rows, systems=["z", "a", "m"], pairs=[("a", "z")], identical=[("m", "z", 7)])[
        "pairs"
    ]
    assert (first["a"], first["a_wins"], first["b_wins"], first["identical"]) == ("z", 30, 10, 0)
    assert (second["b"], second["identical"], second["verdict"], second["b_preference"]) == (
        "m",
        7,
        "no_data",
        None,
    )


def test_only_a_declared_direction_is_planned(counted_rows):
    pairs = results(counted_rows(*TABLE_5), expected_order=["3g", "2g"])["pairs"]
    assert [pair["expected"] for pair in pairs] == ["a", None, None]
    assert [pair["planned_p"] for pair in pairs] == [pairs[0]["sign_p_a_better"], None, None]
    with pytest.raises(InputError, match="5g"):
        results(counted_rows(*TABLE_5), expected_order=["5g", "2g"])


def test_one_judges_taste_fools_the_sign_test_and_not_the_verdict():
    rows = [
        Judgement(f"j{judge}", f"s{item}", "a", "b", "2" if judge == 0 or (item + judge) % 2 else "1")
        for judge in range(6)
        for item in range(100)
    ]
    document = results(rows)
    (pair,) = document["pairs"]
    assert pair["sign_p_b_better"] < 0.001
    assert (pair["verdict"], pair["tests_disagree"]) == ("no_difference_shown", True)
    assert "tests_disagree" in codes(document)


def test_one_judge_is_too_few(counted_rows):
    document = results(counted_rows(("a", "b", 2, 0, 48), judges=1))
    (pair,) = document["pairs"]
    assert (pair["verdict"], pair["clustered_p"], pair["b_preference_interval"]) == (
        "too_few_judges",
        None,
        None,
    )
    assert "too_few_judges" in codes(document)


def test_one_sentence_is_too_few():
    rows = [Judgement(f"j{judge}", "s", "a", "b", "2") for judge in range(30)]
    assert results(rows)["pairs"][0]["verdict"] == "too_few_items"


@pytest.mark.parametrize("stopping", [None, Stopping()])
@pytest.mark.parametrize("systems", [[], ["a", "b"]])
def test_no_data(systems, stopping):
    document = results([], systems=systems, stopping=stopping, bleu=dict.fromkeys(systems, 1.0))
    assert [pair["verdict"] for pair in document["pairs"]] == ["no_data"] * bool(systems)
    assert codes(document) == {"no_data"}
    assert document["agreement"]["fleiss_kappa"] is None


def test_only_regular_counted_rows_are_tested(counted_rows):
    rows = counted_rows(("a", "b", 10, 5, 20))
    extra = [
        Judgement("j0", "g", "original", "original", "tie", kind="gold"),
        Judgement("j0", "g", "original", "scrambled", "1", kind="quiz"),
        Judgement("j0", "s0", "a", "b", "1", counted=False, excluded_reason="undone"),
        Judgement("cheat", "s0", "a", "c", "1", counted=False, excluded_reason="failed"),
    ]
    plain, document = results(rows), results(rows + extra)
    for field in ("pairs", "systems", "ranking", "agreement", "signature"):
        assert document[field] == plain[field]
    assert document["left_out"] == {
        "gold": 1,
        "quiz": 1,
        "invalid": 0,
        "uncounted": {"failed": 1, "undone": 1},
    }


def test_row_order_changes_nothing_and_one_answer_changes_the_signature(random_rows):
    rows = random_rows([0, 0.3, 1], sentence=1)
    document = results(rows)
    assert results(random.Random(0).sample(rows, len(rows))) == document
    assert results(rows, systems=["sys2", "sys0", "sys1"])["signature"] == document["signature"]
    rows[0] = rows[0]._replace(choice="tie" if rows[0].choice != "tie" else "1")
    assert results(rows)["signature"] != document["signature"]


def test_provisional_extended_and_simulated_results_say_so(counted_rows):
    document = results(counted_rows(*TABLE_5), status="running", extended=True, simulated=True)
    assert codes(document) >= {"running", "extended", "simulated"}
    assert "running+extended+simulated" in document["signature"]
    assert "closed_early" in codes(results([], status="closed_early"))


def test_a_design_survives_json(counted_rows):
    design = Design(
        systems=["3g", "2g"],
        pairs=[("2g", "3g")],
        identical=[("2g", "3g", 4)],
        stopping=Stopping(judges=["j1", "j0"]),
        gold={"j0": (3, 4)},
        sentence_bleu={"2g": {"s0": 1.5}},
    )
    stored, table = json.loads(json.dumps(design.to_dict())), Judgements.from_rows(counted_rows(*TABLE_5))
    assert analyse(table, Design.from_dict(stored)) == analyse(table, design)
    for damage in ({"format": 2}, {"status": "odd"}, {"alpha": 7}):
        with pytest.raises(InputError):
            Design.from_dict(stored | damage)


@pytest.mark.parametrize("change", [{"choice": "3"}, {"kind": "test"}, {"system_2": "a"}])
def test_a_malformed_row_is_refused(change):
    with pytest.raises(InputError):
        Judgements.from_rows([Judgement("j", "s", "a", "b", "1")._replace(**change)])


@pytest.mark.slow
def test_small_ragged_tables_always_give_a_document():
    rng = random.Random(1)
    for _ in range(150):
        rows = [
            Judgement(
                rng.choice(["", "j1", "j2", "j3"]),
                rng.choice(["", "s1", "s2", "s3"]),
                *rng.sample("abcd", 2),
                rng.choice(["1", "1", "2", "tie", "invalid"]),
                *rng.choices([None, "", "x", "x y z"], k=2),
                counted=rng.random() < 0.8,
                tag=rng.choice(["", "news"]),
            )
            for _ in range(rng.randrange(14))
        ]
        document = results(rows, stopping=rng.choice([None, Stopping(judges=["j2", "j1"])]))
        assert document["judgements"] == sum(row.counted and row.choice != "invalid" for row in rows)
        for system in document["ranking"]["systems"]:
            assert system["rank_range"][0] <= system["rank"] <= system["rank_range"][1]
