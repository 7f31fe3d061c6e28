"""How often a model says what people say, beside how often they say what each other does.

Agreement is over all pairs of answers about one unit, as in Zheng et al. (2023), "Judging LLM-as-a-judge".
"""

import numpy as np

from regen_core.stats.common.columns import Floats, Ints, crossed
from regen_core.stats.common.figures import Row, correlation, ratio
from regen_core.stats.models.votes import Votes

__all__ = ["correlations", "matches", "most_different", "self_matches"]


def matches(people: Votes, model: Votes) -> tuple[int, int]:
    """Count the (person's, model's) pairs of answers on a unit that match, and all such pairs."""
    unit = np.concatenate([people.unit, model.unit])
    same = crossed(unit, _codes(np.concatenate([people.value, model.value])))

    def pairs(cell: Ints) -> int:
        size, split = cell.max(initial=-1) + 1, len(people.unit)
        return int(np.bincount(cell[:split], minlength=size) @ np.bincount(cell[split:], minlength=size))

    return pairs(same), pairs(unit)


def self_matches(votes: Votes, apart: Ints) -> tuple[int, int]:
    """Count the pairs of answers on a unit that match, and all pairs, among those that differ in `apart`."""

    def pairs(cell: Ints) -> int:
        return int(np.sum(np.bincount(cell) ** 2) - np.sum(np.bincount(crossed(cell, apart)) ** 2)) // 2

    return pairs(crossed(votes.unit, _codes(votes.value))), pairs(votes.unit)


def correlations(people: Votes, model: Votes, units: int) -> Row:
    """Correlate the model's mean with one person's answer, and one person's with another's."""
    predicted = model.by_unit(model.strength, units)[people.unit]
    known = np.isfinite(predicted)
    own = crossed(people.unit, people.judge)
    others = np.bincount(people.unit)[people.unit] - np.bincount(own)[own]
    centred = people.value - np.average(people.value, weights=others) if others.any() else people.value
    products = np.sum(np.bincount(people.unit, centred) ** 2) - np.sum(np.bincount(own, centred) ** 2)
    return {
        "correlation": correlation(people.value[known], predicted[known]),
        "people_correlation": ratio(products, others @ centred**2),
    }


def most_different(people: Votes, model: Votes, units: int, *, most: int, nominal: bool) -> Ints:
    """Return the units on which the model is furthest from people; of equals, the most judged."""
    if nominal:
        said = np.full(units, np.nan)
        said[model.unit] = model.value
        gap = people.by_unit(np.sign(np.abs(people.value - said[people.unit])), units)
    else:
        gap = np.abs(people.by_unit(people.value, units) - model.by_unit(model.value, units))
    order = np.lexsort((-np.bincount(people.unit, minlength=units), -np.nan_to_num(gap)))[:most]
    return order[gap[order] > 0]


def _codes(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]
