"""From an unordered dependency tree to a sentence. This package needs neither numba nor KenLM."""

from regen_core.trees.realiser import (
    DEFAULT_BEAM,
    DEFAULT_MODEL,
    MODELS,
    Realisation,
    Realiser,
    check_model,
    train_realiser,
)
from regen_core.trees.saving import load_realiser, save_realiser
from regen_core.trees.scoring import Scores, score_realiser
from regen_core.trees.tree import Tree
from regen_core.trees.treebank import is_treebank, iter_treebank, parse_tree, read_treebank

__all__ = [
    "DEFAULT_BEAM",
    "DEFAULT_MODEL",
    "MODELS",
    "Realisation",
    "Realiser",
    "Scores",
    "Tree",
    "check_model",
    "is_treebank",
    "iter_treebank",
    "load_realiser",
    "parse_tree",
    "read_treebank",
    "save_realiser",
    "score_realiser",
    "train_realiser",
]
