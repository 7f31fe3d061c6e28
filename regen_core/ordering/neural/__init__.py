"""Ordering with a causal neural language model, which docs/neural-ordering.md describes.

Importing this package does not load PyTorch; loading a model does.
"""

from regen_core.ordering.neural.loading import DEFAULT_NEURAL_MODEL, check_neural, load_neural_model

__all__ = ["DEFAULT_NEURAL_MODEL", "check_neural", "load_neural_model"]
