"""Runs a solver that comes as a Python package, as a program that can be stopped and may safely crash.

Usage: bindings.py pyconcorde|elkai PROBLEM TOUR [PARAMETERS]. The tour is written in Concorde's form. This
file is run by its path, so that the child starts without importing the rest of the library.
"""

import sys
from importlib import import_module
from pathlib import Path


def solve_with_pyconcorde(problem: str) -> list[int]:
    # Its own time_bound is unreliable, so the parent keeps the time. Any seed but 0 means the clock's.
    found = import_module("concorde.tsp").TSPSolver.from_tspfile(problem).solve(verbose=False, random_seed=0)
    if not (found.success and found.found_tour):
        raise SystemExit("pyconcorde did not prove a tour.")
    return [int(node) for node in found.tour]


def solve_with_elkai(problem: str, parameters: str) -> list[int]:
    # Only this private entry point takes LKH's parameters, and so its time limit.
    solve = import_module("elkai._elkai").solve_problem
    return [node - 1 for node in solve(Path(parameters).read_text(), Path(problem).read_text())]


if __name__ == "__main__":
    package, problem_file, tour_file, *rest = sys.argv[1:]
    tour = (
        solve_with_elkai(problem_file, *rest) if package == "elkai" else solve_with_pyconcorde(problem_file)
    )
    Path(tour_file).write_text(f"{len(tour)}\n{' '.join(map(str, tour))}\n")
