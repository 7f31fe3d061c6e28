"""N-gram language models: training them, and loading ARPA files to score with KenLM.

Importing this package loads neither KenLM nor numba.
"""

from regen_core.lm.arpa import ArpaHeader, read_header
from regen_core.lm.model import LanguageModel, load_model
from regen_core.lm.training import TrainingReport, train_model, train_models

__all__ = [
    "ArpaHeader",
    "LanguageModel",
    "TrainingReport",
    "load_model",
    "read_header",
    "train_model",
    "train_models",
]
