from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from regen_core.stats import Design, Judgement, Judgements, Stopping, analyse
from regen_core.stats.preference.sequential import EARLY_SHARE, SequentialTest, settle, weigh_batches


def batches(judges, choices, *, same_sentences=False):
    return [
        Judgement(f"j{judge}", f"s{n}" if same_sentences else f"s{judge}.{n}", "a", "b", choice)
        for judge in range(judges)
        for n, choice in enumerate(choices)
    ]


def pair(rows, finished, **design):
    stopping = Stopping(judges=[f"j{judge}" for judge in range(finished)])
    return analyse(Judgements.from_rows(rows), Design(stopping=stopping, **design))["pairs"][0]


def test_the_p_value_is_valid_over_every_way_that_ten_batches_could_lean():
    most, least = np.array([6, 5, 40, 1, 4, 6, 3, 9, 5, 6]), np.array([0, 1, 3, 0, 2, 0, 0, 1, 0, 1])
    p = np.array(
        [
            weigh_batches(np.where(flip, most, least), np.where(flip, least, most)).p
            for flip in product([False, True], repeat=10)
        ]
    )
    assert p.min() < 0.02
    assert all(np.mean(p <= level) <= level for level in np.unique(p))


@pytest.mark.parametrize(("taste", "size"), [(0.5, 17), (3, 50)])
@pytest.mark.slow
def test_looking_after_every_judge_seldom_parts_equal_systems(taste, size):
    rng = np.random.default_rng(0)
    wins = rng.binomial(size, expit(rng.normal(0, taste, (1000, 150))))
    assert np.mean([weigh_batches(size - each, each).p <= 0.05 for each in wins]) <= 0.05


def test_one_judge_can_at_most_double_the_evidence():
    assert weigh_batches(np.array([0]), np.array([100_000])).p >= 0.5


def test_settling_corrects_for_the_number_of_pairs():
    def settled(*p):
        return settle([SequentialTest(each, 1, 0, 0) for each in p])

    assert settled(0.02) == [True]
    assert settled(0.02, 0.012, 1) == [False, False, False]
    assert settled(0.02, 0.012, 0.008) == [True, True, True]


def test_only_finished_judges_and_first_answers_on_a_sentence_are_evidence():
    assert pair(batches(12, "111111"), 12)["verdict"] == "a_better"
    assert pair(batches(12, "111111"), 3, status="running")["verdict"] == "no_difference_shown"
    repeated = pair(batches(12, "111111", same_sentences=True), 12)["sequential"]
    assert (repeated["answers"], repeated["judges"], repeated["settled"]) == (6, 1, False)


def test_a_settled_pair_stays_settled_when_late_answers_come():
    rows = batches(12, "222222") + batches(30, "111111")[72:]
    result = pair(rows, 30)
    assert (result["test"], result["verdict"], result["sequential"]["settled"]) == (
        "sequential",
        "b_better",
        True,
    )


def test_the_clustered_test_decides_only_at_the_planned_size_and_at_half_the_level():
    rows = batches(12, "2222222222222221", same_sentences=True)
    full = pair(rows, 12)
    assert (full["test"], full["verdict"]) == ("clustered", "b_better")
    assert full["verdict_p"] == pytest.approx(2 * full["clustered_p"])
    for design in ({"status": "running"}, {"status": "closed_early"}, {"extended": True}):
        early = pair(rows, 12, **design)
        assert (early["test"], early["verdict"]) == ("sequential", "no_difference_shown")


def test_a_pair_stops_only_if_its_verdict_survives_the_correction_for_other_questions():
    tests = [SequentialTest(p * EARLY_SHARE, 0, 0, 0) for p in (0.01, 0.02)]
    assert settle(tests, 0.05) == [True, True]
    assert settle(tests, 0.05, questions=2) == [True, False]  # 4 x 0.01, then 3 x 0.02
    assert settle(tests, 0.05, questions=3) == [False, False]
