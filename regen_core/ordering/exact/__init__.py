"""The most probable order of a bag of words under a backoff n-gram model, with proof.

This is the solver behind `order_bag(..., solver="exact")`, and docs/exact-search.md describes
its method. Importing it imports numba.
"""

from regen_core.ordering.exact.solver import prepare, solve, warm_up

__all__ = ["prepare", "solve", "warm_up"]
