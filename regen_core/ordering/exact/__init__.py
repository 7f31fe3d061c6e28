"""The most probable order of a bag of words under a backoff n-gram model, with proof.

docs/exact-search.md describes the method. Importing this package imports numba.
"""

from regen_core.ordering.exact.solver import MAX_WORDS, Solution, solve, warm_up

__all__ = ["MAX_WORDS", "Solution", "solve", "warm_up"]
