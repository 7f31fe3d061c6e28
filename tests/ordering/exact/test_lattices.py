"""Lattices and their prices, against every walk of a small automaton."""

from collections import Counter
from math import inf

import numpy as np
import pytest

from regen_core.ordering.exact import lattice, sampling
from tests.ordering.exact.oracles import close_to, start_proof


def list_walks(graph):
    """Return each walk's score, by its units."""
    first, unit, score, target = (column.tolist() for column in graph.arcs)
    ends = [((), graph.start, 0.0)]
    for _ in range(graph.steps):
        ends = [
            ((*walk, unit[arc]), target[arc], total + score[arc])
            for walk, node, total in ends
            for arc in range(first[node], first[node + 1])
        ]
    return {walk: total + graph.final[node - graph.layers[-1, 0]] for walk, node, total in ends}


@pytest.mark.parametrize("units", [[], [0], [2], [3, 0], [1, 2, 0], [0, 1, 2, 3]])
@pytest.mark.parametrize("gap", [1.0, inf])
def test_a_lattice_keeps_the_good_walks_that_use_its_units_rightly(dense_models, units, gap):
    started = start_proof(list("aabccd"), dense_models[3])
    counts, charges = started.counts, np.array([-1.0, -0.4, -1.3, -0.8])
    scores = list_walks(started.graph)
    right = {
        walk: score + charges @ counts - charges[list(walk)].sum()
        for walk, score in scores.items()
        if score > -inf and all(walk.count(unit) == counts[unit] for unit in units)
    }
    floor = max(right.values()) - gap
    whole = lattice.unroll(started.graph, started.relaxation, lattice.Workspace(), -inf, inf)
    finer = lattice.refine(whole, counts, charges, units, floor, inf)
    kept = list_walks(finer.graph)
    assert finer.relaxation.bound == close_to(max(right.values()))
    assert {walk for walk, value in right.items() if value > floor + 1e-4} <= kept.keys() <= right.keys()
    assert (len(kept) < len(right)) == (gap < inf)
    assert list(kept.values()) == close_to([scores[walk] for walk in kept])


def test_walks_are_drawn_in_proportion_to_their_weights(dense_models, monkeypatch):
    monkeypatch.setattr(sampling, "_FEWEST_WALKS", 10_000)
    started = start_proof(list("aabcd"), dense_models[3])
    whole, weights = (
        lattice.unroll(started.graph, started.relaxation, lattice.Workspace(), -inf, inf),
        Counter(),
    )
    for walk, score in list_walks(started.graph).items():
        excess = tuple(np.bincount(walk, minlength=4) - started.counts)
        weights[excess] += np.exp(sampling._SHARPNESS * (score - started.relaxation.prices[list(walk)].sum()))
    drawn = Counter(map(tuple, sampling._sample(whole, started.counts, inf).T))
    assert len(drawn) > 3
    for excess, weight in weights.items():
        assert drawn[excess] / drawn.total() == pytest.approx(weight / weights.total(), abs=0.02)


def test_the_fitted_prices_balance_the_sample():
    random = np.random.default_rng(0)
    excess = (random.poisson([[1.3], [0.8], [3.0]], (3, 2000)) - [[1], [1], [3]]).astype(np.int16)
    change = np.zeros(3)
    sampling._fit(excess, np.ones(2000), change)
    mean = np.average(excess, axis=1, weights=np.exp(-change @ excess))
    assert change[0] > 0.1 and change[1] < -0.1
    assert mean == pytest.approx(sampling._RIDGE * change, abs=0.005)
