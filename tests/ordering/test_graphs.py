"""The paper's graphs, their reductions, and TSPLIB files."""

from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from regen_core.errors import InputError
from regen_core.ordering import Bag, Search, order_bag
from regen_core.ordering.tsp.export import export_tsplib, read_sentence
from regen_core.ordering.tsp.graph import build_graph
from regen_core.ordering.tsp.reductions import reduce_graph
from regen_core.ordering.tsp.sizes import count_paper_nodes, count_vertices
from regen_core.ordering.tsp.tsplib import read_tour
from tests.reference import every_order

WORDS = ("cat", "the", "sat", "river", "on", "old", ".")


def graph_of(words, model):
    return build_graph(Search().pose(Bag(words), model)[0], model)


def read_matrix(path):
    head, body = path.read_text().split("EDGE_WEIGHT_SECTION\n")
    fields = dict(line.split(": ") for line in head.splitlines())
    size = int(fields["DIMENSION"])
    return fields, np.array(body.removesuffix("EOF\n").split(), dtype=np.int64).reshape(size, size)


def shortest_tour(matrix):
    """A textbook TSP solver that knows only the matrix."""
    size = len(matrix)
    source, target = np.nonzero(~np.eye(size, dtype=bool))
    edges = np.arange(len(source))
    rules = [LinearConstraint(csr_array((edges * 0 + 1, (end, edges))), 1, 1) for end in (source, target)]
    if (matrix == matrix.T).all():
        pairs = np.minimum(source, target) * size + np.maximum(source, target)
        rules.append(LinearConstraint(csr_array((edges * 0 + 1, (pairs, edges))), 0, 1))
    while True:
        options = {"mip_rel_gap": 0}
        used = (
            milp(
                matrix[source, target], constraints=rules, integrality=1, bounds=Bounds(0, 1), options=options
            ).x
            > 0.5
        )
        count, labels = connected_components(csr_array((used[used], (source[used], target[used]))))
        if count == 1:
            break
        rules += [LinearConstraint((labels[source] == n) & (labels[target] != n), 1) for n in range(count)]
    tour = [0]
    while len(tour) < size:
        tour.append(int(target[used][tour[-1]]))
    return tour


def test_the_sizes_of_table_2():
    assert [[count_paper_nodes(words, order) for words in (5, 10, 15, 20)] for order in (2, 3, 4)] == [
        [14, 24, 34, 44],
        [196, 576, 1_156, 1_936],
        [1_372, 6_912, 19_652, 42_592],
    ]


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_the_graph_has_just_the_vertices_that_sentences_use_and_scores_them_all(toy_models, order, size):
    model = toy_models[order]
    graph, used = graph_of(WORDS[:size], model), set()
    costs = {
        (graph.vertices[a], graph.vertices[b]): cost
        for a, b, cost in zip(graph.source, graph.target, graph.cost, strict=True)
    }
    for units in permutations(range(size)):
        ring = (size, *units, size + 1) * 2
        tour = [ring[at : at + order - 1] for at in range(size + 3)]
        expected = model.kenlm.score(" ".join(graph.problem.spell(units)))
        assert -graph.offset - sum(map(costs.get, pairwise(tour))) == pytest.approx(expected, abs=1e-4)
        used.update(tour)
    assert set(graph.vertices) == used
    assert len(used) == count_vertices(size, order)


@pytest.mark.parametrize(
    ("order", "size", "reduction", "symmetric", "doublings"),
    [
        (2, 7, "paper", False, 0),
        (2, 7, "paper", True, 1),
        (3, 3, "paper", False, 1),
        (3, 3, "paper", True, 2),
        (3, 4, "noon-bean", False, 0),
        (3, 3, "noon-bean", True, 1),
        (4, 3, "paper", False, 1),
        (4, 3, "noon-bean", True, 1),
    ],
)
def test_the_shortest_tour_of_an_export_is_the_best_sentence(
    toy_models, tmp_path, order, size, reduction, symmetric, doublings
):
    model, bag = toy_models[order], Bag(WORDS[:size])
    nodes = export_tsplib(bag, model, tmp_path / "p.tsp", reduction=reduction, symmetric=symmetric)
    fields, matrix = read_matrix(tmp_path / "p.tsp")
    assert len(matrix) == nodes == count_vertices(size, order) * 2**doublings
    assert (fields["TYPE"], (matrix == matrix.T).all()) == ("TSP" if symmetric else "ATSP", symmetric)
    tour = shortest_tour(matrix)
    for nodes_in_turn in (tour, tour[3:] + tour[:3], *[tour[::-1]] * symmetric):
        (tmp_path / "p.sol").write_text(f"{nodes}\n{' '.join(map(str, nodes_in_turn))}\n")
        found = read_sentence(tmp_path / "p.sol", bag, model)
        assert found.log10prob == pytest.approx(every_order(bag.words, model)[0], abs=0.005)


@pytest.mark.parametrize(("order", "size", "most"), [(2, 2, 32_768), (2, 7, 20_000_000), (4, 7, 20_000_000)])
def test_weights_are_whole_and_within_what_concorde_takes(toy_models, order, size, most):
    instance = reduce_graph(graph_of(WORDS[:size], toy_models[order]), "paper", symmetric=True)
    assert instance.weight.dtype.kind == "i"
    assert 0 <= instance.weight.min() <= instance.weight.max() <= instance.forbidden <= most
    assert instance.surcharge + instance.toll < 2**31


def test_a_tour_of_another_graph_is_refused(toy_models, tmp_path):
    (tmp_path / "p.sol").write_text(f"10\n{' '.join(map(str, range(10)))}\n")
    with pytest.raises(InputError, match="spells no sentence"):
        read_sentence(tmp_path / "p.sol", Bag(WORDS[:3]), toy_models[2])


def test_a_real_concorde_tour_has_the_length_that_concorde_printed(data):
    tour = read_tour((data / "concorde/p.sol").read_text(), "p.sol")
    matrix = read_matrix(data / "concorde/p.tsp")[1]
    length = matrix[tour, np.roll(tour, -1)].sum()
    assert f"Optimal Solution: {length}.00" in (data / "concorde/stdout.txt").read_text()


def test_a_tsplib_tour_counts_from_one():
    assert read_tour("NAME : p\nTYPE : TOUR\nTOUR_SECTION\n1\n3\n2\n-1\nEOF\n", "p.tour") == [0, 2, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "every node"), ("4\n0 1 2", "every node"), ("3\n0 1 1", "every node"), ("3\n0 1\nx", "line 3")],
)
def test_a_damaged_tour_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_tour(text, "p.sol")


def test_a_graph_too_large_is_refused_before_it_is_built(toy_models, tmp_path):
    words = [f"w{n}" for n in range(300)]  # 27 million vertices, which would never finish
    with pytest.raises(InputError, match=r"too large: .* limit is 4,000, which is 16 words"):
        order_bag(words, toy_models[4], "tsp")
    with pytest.raises(InputError, match="too large"):
        export_tsplib(Bag(tuple(words)), toy_models[4], tmp_path / "p.tsp")
    assert not list(tmp_path.iterdir())
