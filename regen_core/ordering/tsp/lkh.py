"""The paper's heuristic, LKH (Helsgaun 2000), through the elkai package. It proves nothing."""

import time

from regen_core.lm import LanguageModel
from regen_core.ordering.problem import Problem, Solution
from regen_core.ordering.tsp.external import out_of_time, tour_of
from regen_core.ordering.tsp.graph import build_graph
from regen_core.ordering.tsp.programs import PARAMETER_FILE, PROBLEM_FILE, find_lkh, workspace
from regen_core.ordering.tsp.reductions import NOON_BEAN, reduce_graph
from regen_core.ordering.tsp.tsplib import format_problem

# LKH looks at the clock only between moves, and counts processor time, so it is asked to stop early.
_SEARCH_SHARE = 0.6
# It does not look at the clock at all while it tunes its candidate edges, which takes minutes on large graphs.
_MAX_TUNED_NODES = 200


def prepare(model: LanguageModel) -> None:
    """There is nothing to compile."""


def solve(problem: Problem, model: LanguageModel) -> Solution:
    deadline = time.perf_counter() + problem.time_limit
    graph = build_graph(problem, model)
    instance = reduce_graph(graph, NOON_BEAN, symmetric=False)
    with workspace() as space:
        # Nearly every entry is a forbidden edge. Writing those as 0 makes the matrix a quarter the size.
        if not space.write(PROBLEM_FILE, format_problem(instance, shift=-instance.forbidden), deadline):
            return out_of_time(graph, "LKH")
        seconds = max(0.01, _SEARCH_SHARE * (deadline - time.perf_counter()))
        (space.folder / PARAMETER_FILE).write_text(_parameters(instance.nodes, seconds))
        run = space.run(find_lkh(), deadline)
    if run.timed_out or _gave_up(run.tour, instance.nodes):
        return out_of_time(graph, "LKH")
    order = graph.read_order(instance.districts_of(tour_of(run, instance, "LKH")))
    return Solution(orders=[order], optimal=False)


def _parameters(nodes: int, seconds: float) -> str:
    # LKH multiplies weights by PRECISION, 100 unless told, and aborts if they then overflow.
    tuned = "YES" if nodes <= _MAX_TUNED_NODES else "NO"
    return (
        f"PROBLEM_FILE = :stdin:\nRUNS = 5\nSEED = 1\nPRECISION = 10\nSUBGRADIENT = {tuned}\n"
        f"TOTAL_TIME_LIMIT = {seconds:.3f}\n"
    )


def _gave_up(tour: str | None, nodes: int) -> bool:
    """If its time is gone before its first trial, LKH returns a tour that it never filled in."""
    return tour is not None and len(set(tour.split()[1:])) < nodes
