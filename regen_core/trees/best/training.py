"""Fitting the weights: AdaGrad (Duchi et al. 2011) on the likelihood of each node's original order.

The settings were chosen on the development set of the English Web Treebank. The seed is fixed, so a
treebank always gives the same model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from regen_core.trees.best.expectation import MAX_TRAINED_UNITS, expect, observe
from regen_core.trees.best.features import Codes, encode_node, hash_features
from regen_core.trees.best.model import COLUMNS
from regen_core.trees.phrases import Node

_RATE = 0.06
_BATCH_PAIRS = 4000
# Hiding some templates from each batch stops the model from leaning on rare words, and saves time.
_TEMPLATES_KEPT = 0.6
# A small treebank gets more passes, until this many pairs of units have been seen.
_FEWEST_PASSES, _MOST_PASSES, _ENOUGH_PAIRS = 3, 12, 500_000
_MOST_BITS = 22
# What is learnt on one side of the head counts half on the other.
_SHARING = np.kron(np.eye(2), [[1, 0.5], [0.5, 1]]).astype(np.float32)


class Examples(NamedTuple):
    """Nodes with the same number of units, head first, and each unit's original position."""

    codes: Codes
    places: NDArray[np.int64]

    @property
    def pairs_each(self) -> int:
        size = self.places.shape[1]
        return size * (size + 1)


def collect_examples(nodes: Iterable[Node]) -> list[Examples]:
    """Collect examples from nodes whose units are in the original order.

    A very wide node keeps its outermost dependents.
    """
    codes, places, each_end = defaultdict(list), defaultdict(list), (MAX_TRAINED_UNITS - 1) // 2
    for node in nodes:
        others = [index for index in range(len(node.units)) if index != node.head]
        kept = [node.head, *others[:each_end], *others[each_end:][-each_end:]]
        codes[len(kept)].append(encode_node(Node([node.units[index] for index in kept], 0, node.parent)))
        places[len(kept)].append(kept)
    return [Examples(np.array(codes[size]), np.argsort(np.argsort(places[size]))) for size in sorted(codes)]


def fit_weights(examples: list[Examples], progress: Callable[[float], None]) -> NDArray[np.float32]:
    pairs = sum(len(group.codes) * group.pairs_each for group in examples)
    passes = min(max(_ENOUGH_PAIRS // max(pairs, 1), _FEWEST_PASSES), _MOST_PASSES)
    chance = np.random.default_rng(0)
    learner = _Learner(min(pairs.bit_length() + 5, _MOST_BITS), chance)
    for done in range(passes):
        batches = list(_cut_batches(examples, chance))
        for step, index in enumerate(chance.permutation(len(batches)), 1):
            group, rows = batches[index]
            learner.learn(Examples(group.codes[rows], group.places[rows]))
            progress((done + step / len(batches)) / passes)
    # Saved models hold half floats. Rounding here makes a model behave the same before and after saving.
    return learner.weights.astype(np.float16).astype(np.float32)


def _cut_batches(
    examples: list[Examples], chance: np.random.Generator
) -> Iterator[tuple[Examples, NDArray[np.int64]]]:
    for group in examples:
        rows, step = chance.permutation(len(group.codes)), _BATCH_PAIRS // group.pairs_each
        yield from ((group, rows[start : start + step]) for start in range(0, len(rows), step))


class _Learner:
    def __init__(self, bits: int, chance: np.random.Generator) -> None:
        self.bits, self.chance = bits, chance
        self.weights = np.zeros((1 << bits, COLUMNS), dtype=np.float32)
        self.squares = np.ones(1 << bits, dtype=np.float32)
        self.scratch = np.zeros(1 << bits, dtype=np.int32)

    def learn(self, batch: Examples) -> None:
        nodes, size = batch.places.shape
        apart = ~np.eye(size + 1, dtype=bool)
        rows, features = self._find_features(hash_features(batch.codes, self.bits)[:, apart])
        weights = self.weights.take(rows, axis=0)
        scores = np.zeros((nodes, size + 1, size + 1, COLUMNS))
        scores[:, apart] = (features @ weights).reshape(nodes, -1, COLUMNS)
        errors = _errors(scores.transpose(0, 3, 1, 2), batch.places).transpose(0, 2, 3, 1)
        gradient = features.T @ (errors[:, apart].reshape(-1, COLUMNS) @ _SHARING)
        self.squares[rows] = squares = self.squares[rows] + np.einsum("rc,rc->r", gradient, gradient)
        weights += gradient * (_RATE / np.sqrt(squares))[:, None]
        # NumPy scatters single items several times faster than rows.
        whole_row = np.dtype((np.void, weights.strides[0]))
        self.weights.view(whole_row).put(rows, weights.view(whole_row))

    def _find_features(self, hashes: Codes) -> tuple[NDArray[np.intp], csr_array]:
        """Return the table rows that a batch uses, and a matrix of which pair of units has which of them."""
        templates = hashes.shape[-1]
        kept = self.chance.permutation(templates)[: int(templates * _TEMPLATES_KEPT)]
        used = hashes[:, :, kept].ravel().astype(np.intp)
        # This is `np.unique` without the sorting: of the places that write to a row, one is left standing.
        self.scratch[used] = places = np.arange(len(used), dtype=np.int32)
        rows = used[self.scratch[used] == places]
        self.scratch[rows] = places[: len(rows)]
        values = np.full(len(used), templates / len(kept), dtype=np.float32)
        starts = np.arange(0, len(used) + 1, len(kept), dtype=np.int32)
        return rows, csr_array((values, self.scratch[used], starts), shape=(len(starts) - 1, len(rows)))


def _errors(scores: NDArray[np.float64], places: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return each score's gradient of the log likelihood: how often it is earned, less expected."""
    followed, preceded = observe(places)
    likely_followed, likely_preceded = expect(scores[:, :2], scores[:, 2:, :-1, :-1])
    errors = np.zeros(scores.shape, dtype=np.float32)
    errors[:, :2], errors[:, 2:, :-1, :-1] = followed - likely_followed, preceded - likely_preceded
    return errors
