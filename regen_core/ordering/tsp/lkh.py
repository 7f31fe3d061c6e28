"""The paper's heuristic, LKH (Helsgaun 2000), through the elkai package. It proves nothing."""

import time
from contextlib import suppress
from pathlib import Path

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.problem import Problem, Solution
from regen_core.ordering.tsp.external import out_of_time, tour_of
from regen_core.ordering.tsp.graph import build_graph
from regen_core.ordering.tsp.programs import PARAMETER_FILE, PROBLEM_FILE, find_lkh, workspace
from regen_core.ordering.tsp.reductions import NOON_BEAN, reduce_graph
from regen_core.ordering.tsp.tsplib import format_problem, read_tour
from regen_core.text.files import read_text

# LKH looks at the clock only between moves, and counts processor time, so it may still be running at the
# deadline. It therefore saves each better tour to this file, and is asked to stop early.
_BEST_FILE = "best.tour"
_SEARCH_SHARE = 0.7
# It never looks at the clock while it tunes its candidate edges, which takes minutes on large graphs.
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
        tour = _saved_tour(space.folder / _BEST_FILE, instance.nodes)
    # If its time is gone before its first trial, LKH returns a tour that it never filled in.
    gave_up = run.tour is not None and len(set(run.tour.split()[1:])) < instance.nodes
    if not (run.timed_out or gave_up):
        tour = tour_of(run, instance, "LKH")
    if tour is None:
        return out_of_time(graph, "LKH")
    return Solution(orders=[graph.read_order(instance.districts_of(tour))], optimal=False)


def _saved_tour(path: Path, nodes: int) -> list[int] | None:
    """None if LKH had saved no tour, or was stopped half way through saving one."""
    with suppress(InputError):
        if len(tour := read_tour(read_text(path), path.name)) == nodes:
            return tour
    return None


def _parameters(nodes: int, seconds: float) -> str:
    # LKH multiplies weights by PRECISION, 100 unless told, and aborts if they then overflow.
    tuned = "YES" if nodes <= _MAX_TUNED_NODES else "NO"
    return (
        f"PROBLEM_FILE = :stdin:\nRUNS = 5\nSEED = 1\nPRECISION = 10\nSUBGRADIENT = {tuned}\n"
        f"TOTAL_TIME_LIMIT = {seconds:.3f}\nOUTPUT_TOUR_FILE = {_BEST_FILE}\n"
    )
