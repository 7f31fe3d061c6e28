"""What Concorde and LKH share: from a solver's run back to an order."""

from regen_core.errors import InputError
from regen_core.ordering.problem import Solution
from regen_core.ordering.tsp.graph import TourGraph
from regen_core.ordering.tsp.programs import Run
from regen_core.ordering.tsp.reductions import Instance
from regen_core.ordering.tsp.tsplib import read_tour


def out_of_time(graph: TourGraph, solver: str, least_cost: float = 0.0) -> Solution:
    """Return the answer when a solver has no tour by the time limit."""
    note = f"{solver} had no tour by the time limit, so this order is the nearest-neighbour one."
    return Solution(orders=[graph.guess], optimal=False, bound=-graph.offset - least_cost, note=note)


def tour_of(run: Run, instance: Instance, solver: str) -> list[int]:
    try:
        tour = read_tour(run.tour or "", solver)
    except InputError:
        raise run.failure(solver) from None
    if len(tour) != instance.nodes:
        raise run.failure(solver)
    return tour
