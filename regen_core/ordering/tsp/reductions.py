"""From the generalised TSP to an asymmetric and then a symmetric one, with whole-number weights.

Each reduction rules out the wrong tours by making them pay a toll once more than the right ones do. The toll
need only exceed the cost of a known good tour, which leaves most of a solver's integers for precision.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from regen_core.errors import InputError
from regen_core.ordering.tsp.graph import Indices, TourGraph

PAPER, NOON_BEAN = "paper", "noon-bean"
REDUCTIONS = (PAPER, NOON_BEAN)

# What Concorde can take. Under 10 nodes it uses another algorithm, with narrower numbers. It checks its bound
# in 32-bit fixed point, and aborts on tours well short of 2**31.
_MAX_WEIGHT, _MAX_SMALL_WEIGHT, _MAX_LENGTH = 20_000_000, 32_768, 400_000_000
_MAX_SCALE = 100_000


@dataclass(frozen=True)
class Instance:
    """A TSP in which every pair of nodes that is not an edge weighs `forbidden`.

    `district` is that of the vertex which each node stands for. A tour that spells a sentence is `surcharge`
    longer than the sentence's cost times `scale`, rounded down edge by edge.
    """

    district: Indices
    source: Indices
    target: Indices
    weight: Indices
    toll: int
    forbidden: int
    scale: float
    surcharge: int = 0
    symmetric: bool = False

    @property
    def nodes(self) -> int:
        return len(self.district)

    @cached_property
    def rows(self) -> list[dict[int, int]]:
        """Return, for each node, the weights of the edges that leave it."""
        rows: list[dict[int, int]] = [{} for _ in range(self.nodes)]
        for a, b, weight in zip(
            self.source.tolist(), self.target.tolist(), self.weight.tolist(), strict=True
        ):
            rows[a][b] = weight
            if self.symmetric:
                rows[b][a] = weight
        return rows

    def length(self, tour: Sequence[int]) -> int:
        return sum(self.rows[a].get(b, self.forbidden) for a, b in pairwise([*tour, tour[0]]))

    def districts_of(self, tour: Sequence[int]) -> list[int]:
        """List the districts along a tour. A symmetric one may come backwards: a node precedes its twin."""
        nodes = list(tour)
        if self.symmetric and nodes[nodes.index(0) - 1] == self.nodes // 2:
            nodes.reverse()
        return self.district[nodes].tolist()

    def spells_sentence(self, tour: Sequence[int]) -> bool:
        """Return whether the tour keeps to the edges, and enters each district once."""
        steps = list(pairwise([*tour, tour[0]]))
        entries = sum(self.district[a] != self.district[b] for a, b in steps)
        twins = sum(abs(a - b) == self.nodes // 2 for a, b in steps)
        paired = not self.symmetric or twins == self.nodes // 2
        return paired and entries == self.district.max() + 1 and all(b in self.rows[a] for a, b in steps)


def reduce_graph(graph: TourGraph, reduction: str, *, symmetric: bool) -> Instance:
    """Turn the graph into a plain TSP. A bigram graph is asymmetric already, whatever `reduction` says."""
    if reduction not in REDUCTIONS:
        raise InputError(f"There is no reduction called {reduction!r}.", f"Choose {' or '.join(REDUCTIONS)}.")
    generalised = len(graph.vertices[0]) > 1
    nodes = len(graph.vertices) * (2 if generalised and reduction == PAPER else 1)
    # After both reductions the largest weight is three tolls, and a tour pays one a node and one a district.
    heaviest = _MAX_WEIGHT if 2 * nodes >= 10 else _MAX_SMALL_WEIGHT
    instance = _round_weights(graph, min(heaviest // 3, _MAX_LENGTH // (nodes + graph.districts)))
    if generalised:
        instance = _dimitrijevic_saric(instance) if reduction == PAPER else _noon_bean(instance)
    if not symmetric:
        return instance
    # Forbidden edges that are only just too dear get into Concorde's first tour, and make it much slower.
    instance = _jonker_volgenant(instance)
    return replace(instance, forbidden=min(10 * instance.forbidden, heaviest))


def _round_weights(graph: TourGraph, ceiling: int) -> Instance:
    """Round the weights, with a toll of at most `ceiling` that exceeds the shortest tour's length."""
    scale = min(_MAX_SCALE, (ceiling - 3) / max(graph.guess_cost, 1e-9))
    toll = int(graph.guess_cost * scale) + 2
    weight = np.minimum(np.floor(graph.cost * scale), toll).astype(np.int64)
    return Instance(graph.district, graph.source, graph.target, weight, toll, toll, scale)


def _rings(district: Indices) -> tuple[Indices, Indices]:
    """Make each district a ring: give every vertex's predecessor, and the vertices that are not alone."""
    vertex = np.arange(len(district))
    first, last = np.searchsorted(district, district), np.searchsorted(district, district, "right") - 1
    return np.where(vertex == first, last, vertex - 1), vertex[first != last]


def _with_edges(instance: Instance, *groups: tuple[Indices, Indices, Indices | int]) -> Instance:
    return replace(
        instance,
        source=np.concatenate([source for source, _, _ in groups]),
        target=np.concatenate([target for _, target, _ in groups]),
        weight=np.concatenate([np.broadcast_to(weight, len(source)) for source, _, weight in groups]),
    )


def _with_tolls(instance: Instance) -> Instance:
    """Put the toll on the edges between districts, so that the shortest tour enters each only once."""
    between = instance.district[instance.source] != instance.district[instance.target]
    return replace(
        instance,
        weight=instance.weight + instance.toll * between,
        forbidden=instance.forbidden + instance.toll,
        surcharge=(int(instance.district.max()) + 1) * instance.toll,
    )


def _dimitrijevic_saric(instance: Instance) -> Instance:
    """Reduce by Dimitrijević and Šarić (1997), as in the paper. Every vertex gets a copy.

    A tour enters a district at a vertex, goes round its ring, crosses to the copies, goes round
    those backwards, and so leaves from the copy of the vertex at which it came in.
    """
    (before, ringed), copy = _rings(instance.district), instance.nodes
    vertex = np.arange(copy)
    doubled = _with_edges(
        replace(instance, district=np.tile(instance.district, 2)),
        (before[ringed], ringed, 0),
        (vertex, vertex + copy, 0),
        (ringed + copy, before[ringed] + copy, 0),
        (instance.source + copy, instance.target, instance.weight),
    )
    return _with_tolls(doubled)


def _noon_bean(instance: Instance) -> Instance:
    """Apply Noon and Bean's reduction, which needs no copies.

    A tour that enters a ring at a vertex ends at its predecessor, so the vertex's edges leave from there.
    """
    before, ringed = _rings(instance.district)
    leaving = (before[instance.source], instance.target, instance.weight)
    return _with_tolls(_with_edges(instance, (before[ringed], ringed, 0), leaving))


def _jonker_volgenant(instance: Instance) -> Instance:
    """Make the instance symmetric, by Jonker and Volgenant (1983).

    Edges arrive at a node and leave from its twin, which it joins freely.
    """
    twin, toll = instance.nodes, instance.toll
    node = np.arange(twin)
    doubled = replace(
        instance,
        district=np.tile(instance.district, 2),
        forbidden=instance.forbidden + toll,
        surcharge=instance.surcharge + twin * toll,
        symmetric=True,
    )
    leaving = (instance.source + twin, instance.target, instance.weight + toll)
    return _with_edges(doubled, (node, node + twin, 0), leaving)
