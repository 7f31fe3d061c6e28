"""The two verdicts, a heavy judge's weight, and what is said of the best system."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from statsmodels.api import OLS
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.multitest import multipletests

from regen_core.report.prose.finding import describe_finding
from regen_core.stats import Criterion, Design, Judgement, Judgements, Stopping, analyse
from regen_core.stats.common.clustered import bound_weights, critical_t, t_test
from regen_core.stats.simulation import Population, deal_judges, simulate_tests


def results(rows, **design):
    return analyse(Judgements.from_rows(rows), Design(**design))


def notes(document):
    return {note["code"]: note["text"] for note in document["notes"]}


def test_three_unanimous_experts_get_their_verdict_and_their_ranking():
    rows = [
        Judgement(judge, f"s{item}", a, b, "2")
        for judge in "xyz"
        for item in range(30)
        for a, b in combinations("abcdefg", 2)
    ]
    document = results(rows)
    assert {(pair["verdict"], pair["panel_verdict"]) for pair in document["pairs"]} == {
        ("too_few_judges", "b_better")
    }
    assert [system["rank_range"] for system in document["ranking"]["systems"]] == [
        [n, n] for n in range(1, 8)
    ]
    assert describe_finding(document).startswith("These three judges preferred g to each of the other 6")
    assert document["tests"] == {"verdict": 21, "panel": 21}


def test_the_panels_p_equals_statsmodels_clustered_on_item(random_rows):
    rows = random_rows([0, 0.6], judges=3, sentence=1.5, nu=0)
    won = [float((row.choice == "2") == (row.system_2 == "sys1")) - 0.5 for row in rows]
    groups = [int(row.item[1:]) for row in rows]
    oracle = OLS(won, np.ones(len(won))).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    (pair,) = results(rows)["pairs"]
    assert pair["panel_p"] == pytest.approx(oracle.pvalues[0])


def test_judges_who_always_agree_on_a_few_items_are_no_better_than_one():
    (pair,) = results([Judgement(j, i, "a", "b", "2") for j in "wxyz" for i in "1234"])["pairs"]
    assert (pair["panel_p"], pair["panel_verdict"], pair["panel_interval"]) == (
        1 / 8,
        "too_few_items",
        [0, 1],
    )


@pytest.mark.parametrize("judges", [1, 4])
def test_a_panel_that_is_indifferent_seldom_gets_a_verdict(judges):
    population = Population(tie_rate=0.3, sentence_spread=1.5, judge_spread=1)
    tests = simulate_tests(population, deal_judges(50, judges, judges), runs=2000, panel=True)
    assert 0.02 < np.mean(tests.p <= 0.05) <= 0.06


def test_a_judge_who_left_at_once_does_not_make_a_panel_a_crowd(random_rows):
    rows = random_rows([0, 1], judges=4)
    assert results([*rows, Judgement("late", "s0", "sys0", "sys1", "1")])["speaks_for"] == "panel"
    assert results(random_rows([0, 1], judges=5))["speaks_for"] == "judges"


def test_each_judge_has_a_result_and_kappa_equals_statsmodels(random_rows):
    rows = random_rows([0, 1], judges=2, sentence=1.5)
    panel = results(rows)["panel"]
    (alone,) = results([row for row in rows if row.judge == "j1"])["pairs"]
    (own,) = panel["judges"][1]["pairs"]
    assert (own["b_wins"], own["p"], own["verdict"]) == (
        alone["b_wins"],
        alone["panel_p"],
        alone["panel_verdict"],
    )
    votes = {
        (r.item, r.judge): ["1", "tie", "2"][:: 1 if r.system_1 == "sys0" else -1].index(r.choice)
        for r in rows
    }
    table = np.zeros((3, 3))
    for item in {row.item for row in rows}:
        table[votes[item, "j0"], votes[item, "j1"]] += 1
    (both,) = panel["agreement"]
    assert (both["agreement"], both["kappa_by_system"]) == pytest.approx(
        (table.trace() / 60, cohens_kappa(table).kappa)
    )


@pytest.mark.parametrize("choice", ["1", "2"])
def test_one_heavy_judge_neither_hides_nor_overturns_the_others(counted_rows, choice):
    heavy = [Judgement("heavy", f"h{item}", "a", "b", choice) for item in range(2000)]
    crowd = (
        counted_rows(("a", "b", 40, 0, 160), judges=10)
        if choice == "2"
        else counted_rows(("a", "b", 80, 0, 320))
    )
    document = results(crowd + heavy)
    (pair,) = document["pairs"]
    assert (pair["verdict"], pair["weighted"], document["ranking"]["systems"][0]["name"]) == (
        "b_better",
        True,
        "b",
    )
    assert pair["b_weighted_preference"] == pytest.approx(200 / 240 if choice == "2" else 320 / 440)
    assert "with the busiest judges given less weight" in describe_finding(document)


def test_only_loads_far_above_the_median_are_bounded():
    judge = np.repeat(np.arange(5), [20, 20, 20, 40, 400])
    assert np.bincount(judge, bound_weights(judge)) == pytest.approx([20, 20, 20, 40, 40])
    judge = np.repeat(np.arange(5), [1, 1, 1, 9, 50])
    assert np.bincount(judge, bound_weights(judge)) == pytest.approx([1, 1, 1, 9, 10])


@pytest.mark.parametrize("blank", ["judge", "item"])
def test_unnamed_judges_or_items_give_no_verdict_until_declared_independent(counted_rows, blank):
    rows = [row._replace(**{blank: ""}) for row in counted_rows(("a", "b", 10, 0, 90))]
    document = results(rows)
    (pair,) = document["pairs"]
    assert (pair["verdict"], pair["panel_verdict"], pair["panel_p"]) == ("unidentified", "unidentified", None)
    assert describe_finding(document).startswith("The answers give no verdict")
    assert results(rows, independent=True)["pairs"][0]["verdict"] == "b_better"


def test_items_of_one_document_are_one_cluster_and_many_comparisons(random_rows):
    rows = random_rows([0, 0.5], sentence=1)
    turns = [row._replace(item=turn, document=row.item) for row in rows for turn in "12"]
    once, twice = results(rows), results(turns)
    assert (twice["item_count"], twice["document_count"], twice["agreement"]["units"]) == (120, 60, 120)
    assert twice["pairs"][0]["panel_p"] == pytest.approx(once["pairs"][0]["panel_p"])


def test_each_question_has_a_result_and_holm_spans_them_all(counted_rows):
    rows = [
        row._replace(question=key)
        for key, counts in (("adequacy", (30, 0, 70)), ("fluency", (65, 0, 35)))
        for row in counted_rows(("a", "b", *counts))
    ]
    document = results(rows, questions=[Criterion(key="fluency", kind="preference")])
    pairs = [question["pairs"][0] for question in document["questions"]]
    assert [pair["verdict"] for pair in pairs] == ["a_better", "b_better"]
    assert (document["pairs"], document["judgements"], document["sample"]["judgements"]) == (
        pairs[:1],
        100,
        200,
    )
    expected = multipletests([pair["clustered_p"] for pair in pairs], method="holm")[1]
    assert [pair["holm_p"] for pair in pairs] == pytest.approx(expected)


def test_grades_and_both_bad_are_kept_apart():
    answers = [("1", 2), ("1", 1), ("tie", None), ("both_bad", None), ("2", 1), ("1", 1)]
    rows = [
        Judgement("j", f"s{n}", "b", "a", choice, grade=grade) for n, (choice, grade) in enumerate(answers)
    ]
    (pair,) = results(rows)["pairs"]
    assert (pair["a_wins"], pair["ties"], pair["b_wins"], pair["both_bad"]) == (1, 2, 3, 1)
    assert pair["grades"]["counts"] == [[-2, 0], [-1, 1], [0, 2], [1, 2], [2, 1]]
    assert (pair["grades"]["mean"], pair["grades"]["b_win_rate"]) == (0.5, 0.625)


def test_agreeing_only_on_the_better_system_is_agreement_by_side_alone():
    rng, rows = np.random.default_rng(0), []
    for item, judge in np.ndindex(300, 3):
        won = rng.random() < 0.86
        shown = ("a", "b", "12"[won]) if item % 2 else ("b", "a", "21"[won])
        rows.append(Judgement(f"j{judge}", f"s{item}", *shown))
    found = results(rows)["agreement"]
    for measure in ("krippendorff_alpha", "fleiss_kappa"):
        assert (found[measure], found[f"{measure}_by_system"]) == pytest.approx((0.52, 0), abs=0.07)


def test_the_anytime_p_is_a_likelihood_ratio_of_noncentral_t():
    effects = np.linspace(-2.5, 2.5, 501)
    mixture = stats.nct.pdf(3, 11, effects * 12**0.5) @ stats.norm.pdf(effects, 0, 0.3**0.5) * 0.01
    assert t_test(3.0, 11.0, anytime=True) == pytest.approx(stats.t.pdf(3, 11) / mixture, rel=1e-4)
    assert t_test(critical_t(11.0, 0.05, anytime=True), 11.0, anytime=True) == pytest.approx(0.05)


def test_intervals_widen_under_optional_stopping(random_rows):
    rows = random_rows([0, 1], judges=20)
    fixed, stopped = results(rows), results(rows, stopping=Stopping(), status="running")
    for ends in (
        lambda d: d["pairs"][0]["b_preference_interval"],
        lambda d: d["ranking"]["systems"][0]["interval"],
    ):
        assert np.ptp(ends(stopped)) > 1.4 * np.ptp(ends(fixed))


def test_a_rank_range_that_differs_from_the_verdicts_is_explained(counted_rows):
    document = results(counted_rows(("a", "b", 40, 0, 160), ("b", "c", 40, 0, 160), ("a", "c", 2, 0, 8)))
    assert document["pairs"][1]["verdict"] == "too_few_items"
    assert "rank range of c and a" in notes(document)["rank_range_differs"]


def test_unjudged_items_are_accounted_for(counted_rows):
    document = results(
        counted_rows(("a", "b", 10, 0, 40)), sampled_items=13, identical_items=2, item_noun="story"
    )
    assert notes(document)["unjudged_items"] == (
        "The results cover 10 of the 13 stories: on 2 the compared systems gave the same text, and 1 has no "
        "judgement that counts."
    )
