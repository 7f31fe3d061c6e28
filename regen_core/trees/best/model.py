"""Scoring a node with trained weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regen_core.trees.best.features import encode_node, hash_features
from regen_core.trees.graph import PhraseGraph
from regen_core.trees.paper import PaperModel
from regen_core.trees.phrases import Node

#: A feature's row: its weight in a graph's `follows` on each side of the head, then in its `precedes`.
COLUMNS = 4
# Small beside the trained weights, so that it decides only where they are close.
_WORD_MODEL_WEIGHT = 0.3


@dataclass(frozen=True)
class BestModel:
    """`weights` has a power of two of rows. `words` is a `sentential` model of the same treebank."""

    weights: NDArray[np.float32]
    words: PaperModel

    def graph(self, node: Node) -> PhraseGraph:
        rows = hash_features(encode_node(node)[None], len(self.weights).bit_length() - 1)[0]
        scores = np.einsum("abtc->cab", self.weights.take(rows, axis=0), dtype=float)
        follows = scores[:2] + _WORD_MODEL_WEIGHT * self.words.graph(node).follows
        return PhraseGraph(follows, scores[2:, :-1, :-1], node.head)
