"""The searches and the training's expectations, against enumeration of all N! orders."""

from itertools import permutations

import numpy as np
import pytest

from regen_core.trees.best.expectation import expect, observe
from regen_core.trees.exact import search_exact
from regen_core.trees.graph import PhraseGraph
from regen_core.trees.nearest import search_nearest
from regen_core.trees.phrases import original_nodes


def random_graph(seed, size, kinds=None):
    """With `kinds`, the dependents are drawn from that many, so that some are alike."""
    chance = np.random.default_rng(seed)
    head = int(chance.integers(size))
    units = np.arange(size) if kinds is None else chance.integers(1, kinds + 1, size)
    if kinds:
        units[head] = 0
    follows, precedes = chance.normal(size=(2, 2, size + 5, size + 5))
    edged = [*units, -1]
    return PhraseGraph(follows[:, edged][:, :, edged], precedes[:, units][:, :, units], head)


def best_by_enumeration(graph):
    return max(map(graph.score, permutations(range(graph.size))))


def test_an_orders_score_is_the_sum_that_the_graph_describes():
    graph = random_graph(1, 3)
    graph = PhraseGraph(f := graph.follows, p := graph.precedes, head=0)
    edges = f[0, 3, 2] + f[0, 2, 0] + f[1, 0, 1] + f[1, 1, 3]
    assert graph.score([2, 0, 1]) == pytest.approx(edges + p[0, 2, 0] + p[0, 2, 1] + p[0, 0, 1])


@pytest.mark.parametrize("kinds", [None, 2])
@pytest.mark.parametrize("size", range(2, 8))
def test_exact_search_and_an_uncut_beam_agree_with_enumeration(size, kinds):
    for seed in range(8 if size < 7 else 2):
        graph = random_graph(seed, size, kinds)
        wide, proved = search_nearest(graph, 10_000)
        best = best_by_enumeration(graph)
        assert proved
        for order in (search_exact(graph), wide):
            assert sorted(order) == list(range(size))
            assert graph.score(order) == pytest.approx(best)


def test_exact_search_agrees_with_enumeration_under_every_model(realisers, held_out):
    nodes = [node for tree in held_out for node in original_nodes(tree, "upos")]
    for realiser in realisers.values():
        for graph in map(realiser._scorer.graph, nodes):
            assert graph.score(search_exact(graph)) == pytest.approx(best_by_enumeration(graph))


@pytest.mark.parametrize(("size", "kinds"), [(16, None), (60, 3)])
def test_exact_search_goes_where_enumeration_cannot(size, kinds):
    graph = random_graph(0, size, kinds)
    order = search_exact(graph)
    assert sorted(order) == list(range(size))
    assert graph.score(order) > graph.score(search_nearest(graph, 3)[0])


def test_exact_search_declines_what_it_cannot_hold():
    assert search_exact(random_graph(0, 21)) is None


def test_a_beam_of_one_takes_the_nearest_neighbour_each_time():
    for seed in range(20):
        scores = np.random.default_rng(seed).normal(size=(7, 7))
        path = [6]
        while free := set(range(6)).difference(path):
            path.append(max(free, key=scores[path[-1]].__getitem__))
        assert search_nearest(PhraseGraph.of_bigrams(scores.tolist(), 0), 1) == (path[1:], False)


def test_a_wider_beam_escapes_a_tempting_first_step():
    graph = PhraseGraph.of_bigrams([[0, -9, -1], [-1, 0, -1], [-1, -2, 0]], 0)
    assert [search_nearest(graph, beam) for beam in (1, 2)] == [([0, 1], False), ([1, 0], True)]


@pytest.mark.parametrize("size", [2, 3, 5])
def test_expectations_agree_with_enumeration(size):
    drawn = random_graph(size, size)
    graph, orders = PhraseGraph(drawn.follows, drawn.precedes, 0), list(permutations(range(size)))
    scores = np.array([graph.score(order) for order in orders])
    followed, preceded = observe(np.argsort(orders))
    earned = (followed * graph.follows).sum(axis=(1, 2, 3)) + (preceded * graph.precedes).sum(axis=(1, 2, 3))
    assert earned == pytest.approx(scores)
    chances = np.exp(scores) / np.exp(scores).sum()
    expected = expect(graph.follows[None], graph.precedes[None])
    for found, each in zip(expected, (followed, preceded), strict=True):
        assert found[0] == pytest.approx(np.tensordot(chances, each, 1))
