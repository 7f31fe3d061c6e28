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
from regen_core.ordering.tsp.reductions import NOON_BEAN, Instance, reduce_graph
from regen_core.ordering.tsp.tsplib import format_problem, read_tour
from regen_core.text.files import read_text

# LKH looks at the clock only between moves, and counts processor time, so it may still be running at the
# deadline. It therefore saves each better tour to this file, and is asked to stop early.
_BEST_FILE = "best.tour"
_SEARCH_SHARE = 0.7
# It never looks at the clock while it chooses its candidate edges, which takes minutes on large graphs. Those
# are nearly all forbidden edges, so it is simply told the lightest of the others.
_MAX_UNAIDED_NODES = 200
_CANDIDATES = 8
_CANDIDATE_FILE, _PENALTY_FILE = "p.cand", "p.pi"


def prepare(model: LanguageModel) -> None:
    """Do nothing, as there is nothing to compile."""


def solve(problem: Problem, model: LanguageModel) -> Solution:
    deadline = time.perf_counter() + problem.time_limit
    graph = build_graph(problem, model)
    instance = reduce_graph(graph, NOON_BEAN, symmetric=False)
    with workspace() as space:
        # Nearly every entry is a forbidden edge. Writing those as 0 makes the matrix a quarter the size.
        if not space.write(PROBLEM_FILE, format_problem(instance, shift=-instance.forbidden), deadline):
            return out_of_time(graph, "LKH")
        aided = instance.nodes > _MAX_UNAIDED_NODES
        if aided:
            (space.folder / _CANDIDATE_FILE).write_text(_candidates(instance))
            (space.folder / _PENALTY_FILE).write_text(_per_node(["0"] * 2 * instance.nodes))
        seconds = max(0.01, _SEARCH_SHARE * (deadline - time.perf_counter()))
        (space.folder / PARAMETER_FILE).write_text(_parameters(seconds, aided))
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
    """Return LKH's saved tour, or None if it had saved none or was stopped while saving."""
    with suppress(InputError):
        if len(tour := read_tour(read_text(path), path.name)) == nodes:
            return tour
    return None


def _candidates(instance: Instance) -> str:
    """List LKH's candidate edges.

    Inside LKH each node has a twin, and an edge runs from its source to the twin of its target.
    """
    size = instance.nodes
    edges = [[(-1, (node + size) % (2 * size))] for node in range(2 * size)]
    for source, row in enumerate(instance.rows):
        for target, weight in row.items():
            edges[source].append((weight, size + target))
            edges[size + target].append((weight, source))
    lightest = (sorted(each)[:_CANDIDATES] for each in edges)
    return _per_node(
        [
            f"0 {len(each)} " + " ".join(f"{end + 1} {rank}" for rank, (_, end) in enumerate(each))
            for each in lightest
        ]
    )


def _per_node(rows: list[str]) -> str:
    return f"{len(rows)}\n" + "".join(f"{node} {row}\n" for node, row in enumerate(rows, 1)) + "-1\nEOF\n"


def _parameters(seconds: float, aided: bool) -> str:
    # Weights are multiplied by PRECISION in 32 bits, and ours reach 2e7.
    aids = f"CANDIDATE_FILE = {_CANDIDATE_FILE}\nPI_FILE = {_PENALTY_FILE}\nMAX_CANDIDATES = {_CANDIDATES}\n"
    return (
        "PROBLEM_FILE = :stdin:\nRUNS = 5\nSEED = 1\nPRECISION = 10\n"
        f"TOTAL_TIME_LIMIT = {seconds:.3f}\nOUTPUT_TOUR_FILE = {_BEST_FILE}\n{aids if aided else ''}"
    )
