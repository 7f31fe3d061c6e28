import json
from dataclasses import asdict

import numpy as np
import pytest
from statsmodels.stats.power import NormalIndPower, TTestPower
from statsmodels.stats.proportion import proportion_effectsize

from regen_core.errors import InputError
from regen_core.report.planning import SETTINGS, describe_plan
from regen_core.stats.planning import PlanRequest, plan_study
from regen_core.stats.simulation import Population, deal_judges, simulate_tests


def plan(**request):
    return plan_study(PlanRequest(**request))


def test_independent_answers_need_the_textbook_sample():
    flat = {
        "tie_rate": 0,
        "sentence_spread": 0,
        "judge_spread": 0,
        "judgements_per_pair": 1,
        "pairs_per_judge": 1,
    }
    textbook = NormalIndPower().solve_power(proportion_effectsize(0.6, 0.5), alpha=0.05, power=0.8, ratio=0)
    # Whole counts make the true power a sawtooth just under the normal approximation.
    assert textbook <= plan(**flat)["sentences"] <= 1.1 * textbook


@pytest.mark.parametrize("request_", [{"systems": 3, "preference": 0.65}, {"judges": 6, "preference": 0.7}])
def test_a_plan_has_its_power_in_fresh_simulations(request_):
    result = plan(**request_)
    population = Population(
        preference=request_["preference"], tie_rate=0.3, sentence_spread=1.5, judge_spread=0.5
    )
    tests = simulate_tests(
        population, deal_judges(result["sentences"], 5, result["judges"]), runs=2000, seed=99
    )
    assert tests.preference.mean() == pytest.approx(request_["preference"], abs=0.005)
    assert 0.78 <= np.mean(tests.p <= 0.05 / result["system_pairs"]) <= 0.86


@pytest.mark.parametrize("judges", [1, 3])
def test_a_small_panel_is_planned_for_its_own_verdict(judges):
    result = plan(judges=judges, preference=0.7)
    population = Population(preference=0.7, tie_rate=0.3, sentence_spread=1.5, judge_spread=0.5)
    tests = simulate_tests(
        population, deal_judges(result["sentences"], judges, judges), runs=2000, seed=9, panel=True
    )
    assert (result["speaks_for"], result["judgements"]) == ("panel", judges * result["sentences"])
    assert tests.preference.mean() == pytest.approx(0.7, abs=0.005)
    assert 0.78 <= np.mean(tests.p <= 0.05) <= 0.88


def test_time_and_cost():
    result = plan(
        sentences=100, systems=3, exclusion_rate=0.25, seconds_per_pair=12, hourly_pay=10, fee_rate=0.5
    )
    assert (result["judgements"], result["judges"], result["judges_to_recruit"]) == (1500, 30, 40)
    assert (result["gold_and_quiz"], result["minutes_per_judge"], result["cost"]) == (600, 14, 140)
    assert result["power"] == pytest.approx(result["simulation"]["power"], abs=0.04)


def test_identical_outputs_take_sentences_and_no_judgements():
    plain, halved = plan(sentences=50), plan(sentences=100, identical_rate=0.5)
    assert (halved["judgements"], halved["power"]) == (plain["judgements"], plain["power"])


def test_a_huge_study_says_that_it_was_not_simulated():
    result = plan(preference=0.505)
    assert result["simulation"] is None
    assert "not simulated" in result["notes"][0]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"preference": 60}, "60% is 0.6"),
        ({"power": float("nan")}, "power is nan"),
        ({"system_pairs": 10}, "2 systems cannot make 10 pairs"),
        ({"judges": 5, "preference": 0.55}, "Allow more judges"),
    ],
)
def test_impossible_requests_are_explained(request_, message):
    with pytest.raises(InputError, match=message):
        plan(**request_)


def test_the_command_offers_every_field_with_its_true_default():
    assert {setting.name: setting.default for setting in SETTINGS} == asdict(PlanRequest())


def test_the_command(regen):
    printed = json.loads(regen("plan", "--preference", "0.7", "--json").stdout)
    assert printed == plan(preference=0.7)
    assert str(printed["judgements"]) in regen("plan", "--preference", "0.7").stdout


@pytest.mark.slow
def test_ratings_with_no_tastes_need_the_sample_of_a_paired_t_test():
    given = {"difference": 0.5, "outputs": 2, "judges": 1, "output_spread": 0.6, "rating_spread": 0.8}
    textbook = TTestPower().solve_power(0.5 / 2**0.5, alpha=0.05, power=0.8)
    result = plan(**given)
    assert textbook - 1 <= result["sentences"] <= 1.15 * textbook
    assert result["simulation"]["power"] == pytest.approx(result["power"], abs=0.06)
    assert "To detect a difference of 0.5 in mean rating" in describe_plan(result)[0]


def test_a_ranking_counts_screens_and_the_sentences_on_which_a_pair_meets():
    given = {"systems": 6, "judges": 10, "preference": 0.7}
    pairs, whole, halves = (
        plan(outputs=outputs, sentences=sentences, **given)
        for outputs, sentences in ((2, 20), (6, 20), (3, 50))
    )
    assert [each["judgements"] for each in (pairs, whole, halves)] == [1500, 100, 500]
    assert pairs["power"] == whole["power"] == halves["power"]


@pytest.mark.parametrize("given", [{"outputs": 1}, {"outputs": 3}, {"difference": 1, "system_pairs": 1}])
def test_a_screen_that_cannot_be_planned_is_refused(given):
    with pytest.raises(InputError):
        PlanRequest(**given)
