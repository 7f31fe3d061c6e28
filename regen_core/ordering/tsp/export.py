"""Graphs for a TSP solver that the user runs, and its tours back as sentences."""

from itertools import product
from pathlib import Path

from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering.bags import Bag
from regen_core.ordering.posing import Candidate, own_words, pose
from regen_core.ordering.problem import Problem, Words
from regen_core.ordering.tsp.graph import build_graph
from regen_core.ordering.tsp.reductions import PAPER, REDUCTIONS, reduce_graph
from regen_core.ordering.tsp.sizes import check_graph_size
from regen_core.ordering.tsp.tsplib import format_problem, read_tour
from regen_core.saving import streaming
from regen_core.text.files import Source, name_of, read_text

__all__ = ["check_export", "export_tsplib", "read_sentence"]

MAX_VERTICES = 4000  # up to 16,000 nodes after both reductions, and a matrix of about 2 GB


def check_export(bag: Bag, model: LanguageModel, *, tokenised: bool = False) -> tuple[Problem, list[Words]]:
    """Raise `InputError` if the bag has no graph, or one too large to write."""
    problem, own = pose(bag, model, tokenised, time_limit=0.0)
    if len(own) < 2:
        raise InputError("The bag has only one order, so it has no graph.", "Give at least two words.")
    check_graph_size(len(own), model.order, MAX_VERTICES)
    return problem, own


def export_tsplib(
    bag: Bag,
    model: LanguageModel,
    path: str | Path,
    *,
    reduction: str = PAPER,
    symmetric: bool = True,
    tokenised: bool = False,
) -> int:
    """Write the bag's graph as a TSPLIB matrix, and return its number of nodes."""
    problem, _ = check_export(bag, model, tokenised=tokenised)
    instance = reduce_graph(build_graph(problem, model), reduction, symmetric=symmetric)
    with streaming(Path(path)) as file:
        file.writelines(line.encode("ascii") for line in format_problem(instance))
    return instance.nodes


def read_sentence(tour_file: Source, bag: Bag, model: LanguageModel, *, tokenised: bool = False) -> Candidate:
    """Return the sentence that a tour of the bag's exported graph spells, whichever reduction was used."""
    problem, own = check_export(bag, model, tokenised=tokenised)
    tour, graph = read_tour(read_text(tour_file), name_of(tour_file)), build_graph(problem, model)
    for reduction, symmetric in product(REDUCTIONS, (True, False)):
        instance = reduce_graph(graph, reduction, symmetric=symmetric)
        if instance.nodes == len(tour) and instance.spells_sentence(tour):
            order = graph.read_order(instance.districts_of(tour))
            return Candidate(
                own_words(order, problem, own), model.score(problem.spell(order), tokenised=True)
            )
    raise InputError(
        f"This tour of {len(tour):,} nodes spells no sentence in the bag's graph.",
        "Check that the bag and model are those that were exported, and that the solver ran to its end.",
        name_of(tour_file),
    )
