import krippendorff
import numpy as np
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from regen_core.stats import Judgement, Judgements
from regen_core.stats.preference.agreement import measure_agreement

CHOICES = ["1", "tie", "2"]


def agreement(rows):
    return measure_agreement(Judgements.from_rows(rows))


def rows_of(votes, swapped=lambda item, vote: False):
    return [
        Judgement(
            f"j{n}", f"s{item}", *(("b", "a", CHOICES[2 - c]) if swapped(item, n) else ("a", "b", CHOICES[c]))
        )
        for item, counts in enumerate(votes)
        for n, c in enumerate(np.repeat(range(3), counts))
    ]


def votes_of(sizes):
    rng = np.random.default_rng(0)
    return np.array([rng.multinomial(size, rng.dirichlet([0.5, 0.3, 1])) for size in sizes])


def test_fleiss_equals_statsmodels():
    votes = votes_of([5] * 80)
    assert agreement(rows_of(votes))["fleiss_kappa"] == pytest.approx(fleiss_kappa(votes))


def test_alpha_equals_the_krippendorff_package_on_ragged_units():
    votes = votes_of([1, 2, 3, 6] * 20)
    expected = krippendorff.alpha(value_counts=votes, level_of_measurement="nominal")
    assert agreement(rows_of(votes))["krippendorff_alpha"] == pytest.approx(expected)


def test_only_wmts_kappa_keeps_screen_orders_apart():
    votes = votes_of([5] * 80)
    upright, mixed = agreement(rows_of(votes)), agreement(rows_of(votes, lambda item, vote: vote % 2))
    assert (upright["wmt_comparable"], mixed["wmt_comparable"]) == (800, 320)
    for figure in ("fleiss_kappa", "krippendorff_alpha"):
        assert mixed[figure] == upright[figure]


def test_choosing_one_text_on_either_side_is_perfect_agreement():
    result = agreement(rows_of([[2, 0, 0], [0, 0, 2], [0, 0, 2]], lambda item, vote: vote))
    assert (result["fleiss_kappa"], result["krippendorff_alpha"], result["wmt_kappa"]) == (1, 1, None)


@pytest.mark.parametrize("each", [2, 3])
def test_the_order_of_the_systems_does_not_matter(random_rows, each):
    table = Judgements.from_rows(random_rows([0, 1, 2], sentence=1, each=each))
    assert measure_agreement(table.with_systems(["sys1", "sys2", "sys0"])) == pytest.approx(
        measure_agreement(table)
    )


def test_wmts_kappa_from_its_definition():
    result = agreement(rows_of([[2, 1, 0], [0, 0, 2]]))
    chance = 0.2**2 + 2 * 0.4**2
    assert (result["wmt_agreeing"], result["wmt_comparable"]) == (2, 4)
    assert result["wmt_kappa"] == pytest.approx((0.5 - chance) / (1 - chance))


@pytest.mark.parametrize("votes", [[[0, 3, 0], [0, 2, 0]], [[1, 0, 0], [0, 0, 1]]])
def test_all_ties_or_no_overlap_is_undefined(votes):
    result = agreement(rows_of(votes))
    assert [result[name] for name in ("wmt_kappa", "fleiss_kappa", "krippendorff_alpha")] == [None] * 3
