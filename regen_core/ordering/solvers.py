"""The solvers, by name. Each is imported only when it is used, so that listing them costs nothing."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import cast

from regen_core.errors import InputError
from regen_core.ordering.problem import Problem, Solver
from regen_core.ordering.tsp.programs import find_concorde, find_lkh
from regen_core.ordering.tsp.sizes import check_graph_size

__all__ = ["SOLVERS", "SolverInfo", "check_solver"]


@dataclass(frozen=True, kw_only=True)
class SolverInfo:
    description: str
    module: str
    proves: bool = False
    lists: bool = False  # whether it can give more than one order
    max_vertices: int | None = None  # of the paper's graph, before any reduction


SOLVERS = {
    "exact": SolverInfo(
        description="Exact search on the model's states", module="exact", proves=True, lists=True
    ),
    "tsp": SolverInfo(
        description="The paper's graph on HiGHS", module="tsp.highs", proves=True, max_vertices=4000
    ),
    "concorde": SolverInfo(
        description="The paper's graph on Concorde", module="tsp.concorde", proves=True, max_vertices=4000
    ),
    "lkh": SolverInfo(
        description="The paper's graph on the LKH heuristic", module="tsp.lkh", max_vertices=8000
    ),
    "nearest": SolverInfo(description="K-best nearest neighbour", module="nearest", lists=True),
}


def check_solver(name: str) -> None:
    """Raise `InputError`, saying how to get it, if the solver is not installed. Load no solver."""
    if name not in SOLVERS:
        raise InputError(f"There is no solver called {name!r}.", f"Choose one of {', '.join(SOLVERS)}.")
    if name == "concorde":
        find_concorde()
    if name == "lkh":
        find_lkh()


def list_installed_solvers() -> list[str]:
    names = []
    for name in SOLVERS:
        with suppress(InputError):
            check_solver(name)
            names.append(name)
    return names


def check_size(name: str, problem: Problem, order: int) -> None:
    """Raise `InputError`, before anything is built, if the problem is too large for the solver."""
    if limit := SOLVERS[name].max_vertices:
        check_graph_size(len(problem.units), order, limit)


@cache
def load_solver(name: str) -> Solver:
    return cast(Solver, import_module(f"regen_core.ordering.{SOLVERS[name].module}"))
