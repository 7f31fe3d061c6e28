"""From a bag of words to its most probable sentence under an n-gram model.

Importing this package loads neither KenLM nor numba; the first bag does.
"""

from regen_core.ordering.bags import Bag, read_bags
from regen_core.ordering.parallel import order_bags
from regen_core.ordering.solvers import MAX_WORDS, SOLVERS, check_solver
from regen_core.ordering.solving import (
    DEFAULT_BEAM,
    DEFAULT_TIME_LIMIT,
    Candidate,
    Ordering,
    Search,
    order_bag,
    rerank,
)

__all__ = [
    "DEFAULT_BEAM",
    "DEFAULT_TIME_LIMIT",
    "MAX_WORDS",
    "SOLVERS",
    "Bag",
    "Candidate",
    "Ordering",
    "Search",
    "check_solver",
    "order_bag",
    "order_bags",
    "read_bags",
    "rerank",
]
