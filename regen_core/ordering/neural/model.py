"""A causal language model that reads many branches of a prefix tree in one pass."""

import os
import time
from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from math import inf
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from regen_core.errors import InputError
from regen_core.ordering.neural.prefixes import PASS_COST, Exhausted, Prefix, PrefixTree

MEMORY = 2 * 2**30
"""Bytes for the prefixes of one bag."""

_deadline = ContextVar("deadline", default=inf)

# OpenMP's threads do not survive a fork, and a child that waited for them would hang.
os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class NeuralModel:
    """A loaded model. `pace` is the seconds that it has lately taken for a token."""

    def __init__(self, name: str, network: Any, tokeniser: Any) -> None:
        self.name, self._network, self._tokeniser = name, network.eval(), tokeniser
        config = network.config.get_text_config()
        self.longest: float = getattr(config, "max_position_embeddings", None) or inf
        self.start, self.ends = self._find_boundaries()
        self.pace, self._shares_prefixes = 0.0, False
        plain = self._probe()
        if not np.allclose(plain[0].following, self._probe(alone=True)[0].following, atol=0.05):
            cause = "The model looks ahead in a sentence, so it is not a causal language model."
            raise InputError(cause, "Give one like GPT-2, rather than one like BERT.", name)
        self._shares_prefixes = network.is_backend_compatible() and self._can_share_prefixes(plain)
        sample = self._probe()[0]
        self.capacity = MEMORY // sum(a.nbytes for a in (sample.following, sample.memory) if a is not None)
        for module in network.modules():
            if next(module.parameters(recurse=False), None) is not None:
                module.register_forward_pre_hook(_check_deadline)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self._tokeniser(list(texts), add_special_tokens=False, verbose=False)["input_ids"]

    def new_tree(self, deadline: float = inf) -> PrefixTree:
        """Return an empty tree, whose `flush` raises `Exhausted` once `perf_counter` passes `deadline`."""
        return PrefixTree(self.start, self._read, self.capacity, deadline)

    def score_end(self, prefix: Prefix) -> float:
        """Return the natural log of the probability that the line or the text ends here."""
        return float(np.logaddexp.reduce(prefix.following[self.ends].astype(float)))

    def _find_boundaries(self) -> tuple[int, list[int]]:
        """Return the token that starts a text, and those that end a line."""
        marks = [self._tokeniser.bos_token_id, self._tokeniser.eos_token_id]
        word, *lines = self.encode(["a", "a\n", "a\n\n"])
        if not word:
            raise InputError("The model has no tokeniser.", "Save its tokeniser beside it.", self.name)
        breaks = [line[len(word)] for line in lines if len(line) > len(word)]
        starts = [token for token in marks + breaks if token is not None]
        if not starts:
            raise InputError("The model has no token that starts a text.", "Give a causal model.", self.name)
        return starts[0], sorted({token for token in marks[1:] + breaks if token is not None} or starts)

    def _probe(self, alone: bool = False) -> list[Prefix]:
        """Read a small tree in two passes, or only its root."""
        tree = PrefixTree(self.start, self._read, 100, inf)
        prefixes = [tree.root]
        for sequences in [[]] if alone else [[[5, 6, 7], [8, 5]], [[5, 6, 9], [8, 5, 7, 6]]]:
            prefixes += map(tree.add, sequences)
            tree.flush()
        return prefixes

    def _can_share_prefixes(self, plain: Sequence[Prefix]) -> bool:
        """Say whether a tree gets the scores that whole sentences do. Recurrent layers ignore masks."""
        self._shares_prefixes = True
        try:
            shared = self._probe()
        except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
            return False
        return all(
            np.allclose(a.following, b.following, atol=0.05) for a, b in zip(plain, shared, strict=True)
        )

    def _read(self, batch: Sequence[Prefix], deadline: float) -> None:
        if max(prefix.depth for prefix in batch) >= self.longest:
            raise Exhausted("context length")
        started, reset = time.perf_counter(), _deadline.set(deadline)
        try:
            with torch.inference_mode():
                logits = self._run_tree(batch) if self._shares_prefixes else self._run_sentences(batch)
                rows = logits.log_softmax(-1).clamp_(min=-1000).half().numpy()
        finally:
            _deadline.reset(reset)
        for prefix, row in zip(batch, rows, strict=True):
            prefix.following = row
        self.pace += 0.3 * ((time.perf_counter() - started) / (len(batch) + PASS_COST) - self.pace)

    def _run_tree(self, batch: Sequence[Prefix]) -> Any:
        """Run the batch as one sequence, in which a mask lets each token see only its own ancestors."""
        lineages = [list(prefix.lineage()) for prefix in batch]
        past = list(dict.fromkeys(p for lineage in lineages for p in lineage if p.memory is not None))
        column = {prefix: index for index, prefix in enumerate([*past, *batch])}
        mask = np.full((len(batch), len(column)), np.finfo(np.float32).min, np.float32)
        for row, lineage in zip(mask, lineages, strict=True):
            row[[column[prefix] for prefix in lineage]] = 0
        cache = DynamicCache()
        if past:
            # The axes are layer, key or value, sequence, head, token and feature.
            for layer, (keys, values) in enumerate(torch.stack([p.memory for p in past], dim=-2)):
                cache.update(keys, values, layer)
        logits = self._network(
            input_ids=torch.tensor([[prefix.token for prefix in batch]]),
            position_ids=torch.tensor([[prefix.depth for prefix in batch]]),
            attention_mask=torch.from_numpy(mask)[None, None],
            cache=cache,
            use_cache=True,
        ).logits[0]
        new = [part[:, :, len(past) :] for layer in cache.layers for part in (layer.keys, layer.values)]
        for prefix, memory in zip(batch, torch.stack(new).unflatten(0, (-1, 2)).unbind(-2), strict=True):
            prefix.memory = memory
        return logits

    def _run_sentences(self, batch: Sequence[Prefix]) -> Any:
        """Run each branch from its start, which any causal model can do."""
        logits: dict[Prefix, Any] = dict.fromkeys(batch)
        for leaf in reversed(batch):
            if logits[leaf] is None:
                path = list(leaf.lineage())[::-1]
                tokens = torch.tensor([[prefix.token for prefix in path]])
                rows = self._network(input_ids=tokens, use_cache=False).logits[0]
                logits |= {p: row.clone() for p, row in zip(path, rows, strict=True) if p in logits}
        return torch.stack(list(logits.values()))


def _check_deadline(module: Any, inputs: Any) -> None:
    """Stop a pass between two layers, since a whole pass of a large model can take many seconds."""
    if time.perf_counter() > _deadline.get():
        raise Exhausted("time")
