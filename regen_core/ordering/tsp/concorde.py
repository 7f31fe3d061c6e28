"""The paper's own solver, Concorde, on the symmetric form of the graph."""

import time

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.problem import Problem, Solution
from regen_core.ordering.tsp.external import out_of_time, tour_of
from regen_core.ordering.tsp.graph import build_graph
from regen_core.ordering.tsp.programs import PROBLEM_FILE, find_concorde, workspace
from regen_core.ordering.tsp.reductions import NOON_BEAN, reduce_graph
from regen_core.ordering.tsp.tsplib import format_problem

#: Concorde's proof is about rounded weights. It counts if rounding can hide no more than this, in log10.
ROUNDING_TOLERANCE = 0.005


def prepare(model: LanguageModel) -> None:
    """Do nothing, as there is nothing to compile."""


def solve(problem: Problem, model: LanguageModel) -> Solution:
    """Return two units make 8 nodes, so Concorde never sees the fewer than 4 that it cannot take."""
    deadline = time.perf_counter() + problem.time_limit
    graph = build_graph(problem, model)
    instance = reduce_graph(graph, NOON_BEAN, symmetric=True)
    with workspace() as space:
        if not space.write(PROBLEM_FILE, format_problem(instance), deadline):
            return out_of_time(graph, "Concorde")
        run = space.run(find_concorde(), deadline)
    if run.timed_out:
        return out_of_time(graph, "Concorde")
    tour = tour_of(run, instance, "Concorde")
    cost = (instance.length(tour) - instance.surcharge) / instance.scale
    if not instance.spells_sentence(tour) or cost > graph.guess_cost + ROUNDING_TOLERANCE:
        cause = "Concorde returned a tour that cannot be the shortest."
        raise InputError(cause, "Check how it was built, or use the exact solver.")
    order, bound = graph.read_order(instance.districts_of(tour)), -graph.offset - cost
    if bound - model.score(problem.spell(order), tokenised=True) <= ROUNDING_TOLERANCE:
        return Solution(orders=[order], optimal=True)
    note = "Concorde's whole-number weights are too coarse to prove this order."
    return Solution(orders=[order], optimal=False, bound=bound, note=note)
