"""From a bag of words to its most probable sentence under an n-gram model, alone or with a neural one.

Importing this package loads none of KenLM, numba and PyTorch.
"""

from regen_core.ordering.bags import Bag, read_bags
from regen_core.ordering.neural import DEFAULT_NEURAL_MODEL, check_neural, load_neural_model
from regen_core.ordering.parallel import order_bags
from regen_core.ordering.posing import MAX_WORDS, Candidate
from regen_core.ordering.solvers import SOLVERS, check_solver
from regen_core.ordering.solving import (
    DEFAULT_BEAM,
    DEFAULT_NEURAL_BUDGET,
    DEFAULT_TIME_LIMIT,
    Ordering,
    Search,
    order_bag,
    rerank,
)

__all__ = [
    "DEFAULT_BEAM",
    "DEFAULT_NEURAL_BUDGET",
    "DEFAULT_NEURAL_MODEL",
    "DEFAULT_TIME_LIMIT",
    "MAX_WORDS",
    "SOLVERS",
    "Bag",
    "Candidate",
    "Ordering",
    "Search",
    "check_neural",
    "check_solver",
    "load_neural_model",
    "order_bag",
    "order_bags",
    "read_bags",
    "rerank",
]
