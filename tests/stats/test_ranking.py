import choix
import numpy as np
import pytest
from statsmodels.api import GLM, families

from regen_core.stats import Judgements
from regen_core.stats.preference.davidson import fit_davidson
from regen_core.stats.preference.ranking import rank_systems


def rank(rows):
    return rank_systems(Judgements.from_rows(rows))


def by_name(ranking, field):
    return [system[field] for system in sorted(ranking["systems"], key=lambda system: system["name"])]


def test_without_ties_it_equals_choix(random_rows):
    rows = random_rows([0, 0.5, 1.5, -1], nu=0)
    wins = [(int(r.system_1[-1]), int(r.system_2[-1]))[:: 1 if r.choice == "1" else -1] for r in rows]
    ranking = rank(rows)
    assert by_name(ranking, "strength") == pytest.approx(choix.ilsr_pairwise(4, wins), abs=1e-6)
    assert ranking["groups"][0]["tie_parameter"] == 0


def test_with_ties_it_equals_a_poisson_regression():
    a, b = np.array([0, 0, 1]), np.array([1, 2, 2])
    counts = np.array([[124, 142, 234], [102, 124, 274], [92, 201, 207]], float)
    unit = np.eye(3)
    design = [
        [*(share * unit[a[pair]] + (1 - share) * unit[b[pair]])[1:], share == 0.5, *unit[pair]]
        for pair in range(3)
        for share in (1, 0.5, 0)
    ]
    oracle = GLM(counts.ravel(), np.array(design, float), family=families.Poisson()).fit()
    fit = fit_davidson(a, b, counts, 3)
    assert [*(fit.strengths[1:] - fit.strengths[0]), np.log(fit.tie_parameter)] == pytest.approx(
        oracle.params[:3]
    )
    gap = np.array([-1, 1, 0, 0])
    assert gap @ fit.covariance @ gap == pytest.approx(oracle.bse[0] ** 2, rel=1e-4)


def test_intervals_equal_a_clustered_logistic_regression(random_rows):
    rows = random_rows([0, 0.5, 1], nu=0, items=40, judges=3, sentence=2)
    rows = [row._replace(judge=f"j{at}") for at, row in enumerate(rows)]
    design = np.array([np.eye(3)[int(r.system_2[-1])] - np.eye(3)[int(r.system_1[-1])] for r in rows])
    model = GLM(
        [row.choice == "2" for row in rows], design[:, :2] - design[:, 2:], family=families.Binomial()
    )
    groups = [int(row.item[1:]) for row in rows]
    oracle = model.fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
    margins = [(high - low) / 2 for low, high in by_name(rank(rows), "interval")[:2]]
    assert margins == pytest.approx(2.0227 * oracle.bse * (40 / 39) ** 0.5, rel=0.005)


@pytest.mark.slow
def test_intervals_and_rank_ranges_cover_under_sentence_and_judge_effects(random_rows):
    rankings = [rank(random_rows([0, 0, 0], seed=n, items=30, sentence=1, taste=0.5)) for n in range(100)]
    systems = [system for ranking in rankings for system in ranking["systems"]]
    assert 0.92 <= np.mean([system["interval"][0] < 0 < system["interval"][1] for system in systems]) < 1
    assert np.mean([system["rank_range"] == [1, 3] for system in systems]) >= 0.92


def test_rank_ranges_separate_only_what_differs(random_rows):
    assert by_name(rank(random_rows([0, 0, 2])), "rank_range") == [[2, 3], [2, 3], [1, 1]]


@pytest.mark.parametrize("ties", [0, 10])
def test_a_system_that_never_loses_comes_first_with_a_finite_strength(counted_rows, ties):
    ranking = rank(counted_rows(("a", "b", 20, ties, 25), ("a", "c", 0, ties, 50), ("b", "c", 0, ties, 50)))
    best = ranking["systems"][0]
    assert (best["name"], best["rank_range"]) == ("c", [1, 1])
    assert 0 < best["interval"][0] < best["strength"] < 10
    assert ranking["groups"][0]["smoothed"]
    assert "c never lost" in ranking["notes"][0]


def test_a_long_unbroken_chain_converges(counted_rows):
    ranking = rank(counted_rows(*((f"s{n:02}", f"s{n + 1:02}", 200, 0, 0) for n in range(30))))
    assert by_name(ranking, "rank") == list(range(1, 32))


def test_groups_that_never_met_are_ranked_apart(counted_rows):
    ranking = rank(counted_rows(("a", "b", 10, 0, 40), ("c", "d", 30, 5, 20)))
    assert [(s["name"], s["group"], s["rank"]) for s in ranking["systems"]] == [
        *[("b", 0, 1), ("a", 0, 2), ("c", 1, 1), ("d", 1, 2)]
    ]
    assert "never compared" in ranking["notes"][0]


def test_all_ties_share_the_first_place(counted_rows):
    ranking = rank(counted_rows(("a", "b", 0, 20, 0)))
    assert (by_name(ranking, "rank"), by_name(ranking, "rank_range")) == ([1, 1], [[1, 2], [1, 2]])
    assert "tie" in ranking["notes"][0]


def test_no_data_and_unjudged_systems_are_explained(counted_rows):
    assert rank([]) == {
        "systems": [],
        "groups": [],
        "notes": ["There is no ranking yet: no judgement counts."],
    }
    ranking = rank_systems(Judgements.from_rows(counted_rows(("a", "b", 9, 2, 9))).with_systems("acb"))
    assert ranking["notes"] == ["Not ranked, for want of counted judgements: c."]
