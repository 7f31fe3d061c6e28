"""The graph as an integer program, on the HiGHS solver that comes with SciPy.

It needs neither reduction. Each edge is a 0-1 variable; each vertex is left as often as it is entered; each
district is left once; and every set of districts must be left, which is added only for the sets that an
answer fails to leave (Dantzig, Fulkerson and Johnson).
"""

import ctypes
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.problem import Problem, Solution
from regen_core.ordering.tsp.external import out_of_time
from regen_core.ordering.tsp.graph import TourGraph, build_graph

Flow = NDArray[np.float64]
Districts = NDArray[np.bool_]

_TOLERANCE = 1e-5
_OPTIMAL, _OUT_OF_TIME = 0, 1
_WHOLE = 1_000_000  # maximum_flow takes whole numbers


def prepare(model: LanguageModel) -> None:
    """Do nothing, as there is nothing to compile."""


def solve(problem: Problem, model: LanguageModel) -> Solution:
    deadline = time.perf_counter() + problem.time_limit
    graph = build_graph(problem, model)
    program, least_cost, integral = _Program(graph), 0.0, False
    # Cuts are far cheaper to find on fractional answers, so whole numbers are asked for only when those pass.
    while (seconds := deadline - time.perf_counter()) > 0:
        result = program.run(integral, seconds)
        if result.status == _OUT_OF_TIME:
            break
        if result.status != _OPTIMAL:
            raise InputError(f"HiGHS failed: {result.message}", "Try the exact solver.")
        least_cost = max(least_cost, result.fun)
        if least_cost >= graph.guess_cost - _TOLERANCE:
            return Solution(orders=[graph.guess], optimal=True)
        if program.add_cuts(result.x):
            continue
        if integral or np.abs(result.x - result.x.round()).max() < _TOLERANCE:
            return Solution(orders=[program.read_order(result.x)], optimal=True)
        integral = True
    return out_of_time(graph, "HiGHS", least_cost)


class _Program:
    def __init__(self, graph: TourGraph) -> None:
        self.graph = graph
        self.leaves, self.enters = graph.district[graph.source], graph.district[graph.target]
        balance = _incidence(graph.source, len(graph.vertices)) - _incidence(
            graph.target, len(graph.vertices)
        )
        self.constraints = [
            LinearConstraint(balance, 0, 0),
            LinearConstraint(_incidence(self.leaves, graph.districts), 1, 1),
        ]

    def run(self, integral: bool, seconds: float) -> Any:
        options = {"time_limit": seconds, "mip_rel_gap": 0, "presolve": False}
        with _silenced_stdout():
            return milp(
                self.graph.cost,
                constraints=self.constraints,
                integrality=int(integral),
                bounds=Bounds(0, 1),
                options=options,
            )

    def add_cuts(self, flow: Flow) -> bool:
        """Forbid the subtours in an answer, and say whether there were any."""
        used, size = flow > _TOLERANCE, self.graph.districts
        weights = np.rint(flow[used] * _WHOLE).astype(np.int32)
        between = sparse.csr_array((weights, (self.leaves[used], self.enters[used])), shape=(size, size))
        count, labels = connected_components(between, connection="strong")
        subtours = [labels == label for label in range(count)] if count > 1 else _weak_cuts(between)
        for inside in subtours:
            # Each district is left once, so limiting the edges within the smaller side says the same in less.
            side = inside if 2 * inside.sum() <= size else ~inside
            within = sparse.csr_array((side[self.leaves] & side[self.enters])[None, :], dtype=float)
            self.constraints.append(LinearConstraint(within, ub=side.sum() - 1))
        return bool(subtours)

    def read_order(self, flow: Flow) -> list[int]:
        following = dict(zip(self.leaves[flow > 0.5].tolist(), self.enters[flow > 0.5].tolist(), strict=True))
        districts = [0]
        while len(districts) < len(following):
            districts.append(following[districts[-1]])
        return self.graph.read_order(districts)


def _incidence(rows: NDArray[np.int64], height: int) -> Any:
    return sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), shape=(height, len(rows)))


def _weak_cuts(between: Any) -> list[Districts]:
    """Set of districts that hold the first, and are left by clearly less than one whole edge."""
    size, cuts = between.shape[0], []
    separated = np.zeros(size, dtype=bool)
    for sink in range(1, size):
        if not separated[sink] and (found := maximum_flow(between, 0, sink)).flow_value < 0.99 * _WHOLE:
            inside = np.zeros(size, dtype=bool)
            inside[breadth_first_order(between - found.flow > 0, 0, return_predecessors=False)] = True
            separated |= ~inside
            cuts.append(inside)
    return cuts


@contextmanager
def _silenced_stdout() -> Iterator[None]:
    """Keep stdout for results: some versions of HiGHS print a debugging line whatever they are told."""
    sys.stdout.flush()
    saved = os.dup(1)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
