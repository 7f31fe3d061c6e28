import numpy as np
import pytest
from scipy import stats
from statsmodels.api import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from regen_core.stats.common.clustered import clustered_share
from regen_core.stats.common.verdicts import holm
from regen_core.stats.simulation import Population, deal_judges, simulate_tests


def answers(seed, judge, item):
    rng = np.random.default_rng(seed)
    return 0.4 + rng.normal(0, 1, 99)[judge] + rng.normal(0, 1.5, 99)[item] + rng.logistic(size=len(item)) > 0


@pytest.mark.parametrize("seed", range(5))
def test_a_balanced_design_equals_statsmodels(seed):
    judge, item = np.indices((8, 40)).reshape(2, -1)
    won = answers(seed, judge, item)
    variance = max(
        each.item() for each in cov_cluster_2groups(OLS(won * 1.0, np.ones(320)).fit(), judge, item)
    )
    test = clustered_share(won, judge, item)
    assert (test.variance[0], test.df[0]) == pytest.approx((variance, 7))
    assert test.p[0] == pytest.approx(2 * stats.t.sf(abs(won.mean() - 0.5) / variance**0.5, 7))


def test_uneven_workloads_equal_bell_and_mccaffreys_matrix_formulas():
    judge = np.repeat(np.arange(5), [50, 20, 10, 6, 4])
    won = answers(3, judge, np.arange(90))
    annihilator, columns = np.eye(90) - 1 / 90, []
    for rows in (judge == each for each in range(5)):
        values, vectors = np.linalg.eigh(annihilator[np.ix_(rows, rows)])
        columns.append(
            annihilator[:, rows] @ (vectors / values**0.5) @ vectors.T @ np.full(rows.sum(), 1 / 90)
        )
    weights = np.array(columns)
    spectrum = np.linalg.eigvalsh(weights @ weights.T)
    test = clustered_share(won, judge, np.arange(90))
    assert test.df[0] == pytest.approx(spectrum.sum() ** 2 / (spectrum**2).sum())
    assert test.variance[0] == pytest.approx(np.sum((weights @ won) ** 2))


def test_unanimous_answers_give_wilsons_interval_and_no_certainty():
    test = clustered_share(np.ones(6, bool), np.arange(6), np.arange(6))
    level = 2 * stats.norm.sf(stats.t.ppf(0.975, 5))
    assert np.ravel(test.interval()) == pytest.approx(proportion_confint(6, 6, level, "wilson"))
    assert test.p[0] >= stats.binomtest(6, 6).pvalue


def test_groups_are_tested_apart_and_the_interval_matches_the_test():
    rng = np.random.default_rng(0)
    judge, item, group = rng.integers(0, [[9], [30], [200]], (3, 12_000))
    won = answers(0, judge, item + group % 60)
    test = clustered_share(won, judge, item, group=group, groups=200)
    assert test.p[7] == pytest.approx(
        clustered_share(won[group == 7], judge[group == 7], item[group == 7]).p[0]
    )
    assert 0 < np.sum(test.p < 0.05) < 200
    assert np.array_equal(test.p < 0.05, (test.interval()[0] > 0.5) | (test.interval()[1] < 0.5))


def test_holm_equals_statsmodels_and_passes_over_tests_not_made():
    p = np.random.default_rng(0).random(12) ** 4
    adjusted = holm([np.nan, *p])
    assert np.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize(("judges", "taste"), [(500, 0), (20, 0.5), (5, 0.5)])
@pytest.mark.parametrize("ties", [0, 0.3])
def test_equal_systems_are_seldom_called_different(judges, taste, ties):
    population = Population(tie_rate=ties, sentence_spread=1.5, judge_spread=taste)
    tests = simulate_tests(population, deal_judges(100, 5, judges), runs=3000)
    assert 0.01 < np.mean(tests.p <= 0.05) <= 0.06
    assert np.mean(tests.sign_p <= 0.05) > 0.1
