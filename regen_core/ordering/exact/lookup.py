"""Asking KenLM for one n-gram: through its Python binding, or from a kernel straight to its C++.

The binding costs several times as much as the query, and a bag needs thousands of queries. The direct
call depends on how the binding lays out its objects, so it is used only where that has been checked.
Both ways give the same answers.
"""

import ctypes
import functools
import platform
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import kenlm
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from regen_core.ordering.exact.kernel import OPTIONS

_TESTED_PLATFORM = (sys.implementation.name, sys.platform, platform.machine()) == (
    "cpython",
    "linux",
    "x86_64",
)
_HEAD, _POINTER = object.__basicsize__, ctypes.sizeof(ctypes.c_void_p)
_STATE_WORDS = (kenlm.State.__basicsize__ - _HEAD) // 4
_MODEL_CLASS = b"N2lm5ngram12ProbingModelE"
_FULL_SCORE_SLOT = 3
"""Among the virtual methods of lm::base::Model, after two destructors and BaseScore."""


class Binding(NamedTuple):
    """The bag's words, and KenLM's state for each context."""

    full_score: Callable[[kenlm.State, str, kenlm.State], Any]
    words: Sequence[str]
    states: dict[int, kenlm.State]

    @classmethod
    def of(cls, scorer: kenlm.Model, words: Sequence[str]) -> "Binding":
        """Context 0 is the empty one, and context `len(words)` is the start of a sentence."""
        states: dict[int, kenlm.State] = defaultdict(kenlm.State)
        scorer.NullContextWrite(states[0])
        scorer.BeginSentenceWrite(states[len(words)])
        return cls(scorer.BaseFullScore, words, states)


class Direct(NamedTuple):
    """A `Binding` for kernels: two addresses, KenLM's numbers for the words, and room for its answers."""

    full_score: int
    model: int
    words: np.ndarray
    states: np.ndarray
    reply: np.ndarray

    @classmethod
    def of(cls, scorer: kenlm.Model, words: Sequence[str], contexts: int) -> "Direct":
        """Point into a scorer that `is_direct`. It must outlive the result."""
        states, empty, state = np.empty((contexts, _STATE_WORDS), np.uint32), kenlm.State(), kenlm.State()
        contents = (ctypes.c_uint32 * _STATE_WORDS).from_address(id(state) + _HEAD)
        row = np.frombuffer(contents, np.uint32)
        scorer.NullContextWrite(state)
        states[0] = row
        scorer.BeginSentenceWrite(state)
        states[len(words)] = row
        scorer.NullContextWrite(empty)
        numbers = []
        for word in words:
            scorer.BaseScore(empty, word, state)
            numbers.append(contents[0])  # A state starts with its newest word.
        model = _follow(id(scorer) + _HEAD)
        full_score = _follow(_follow(model) + _FULL_SCORE_SLOT * _POINTER)
        return cls(full_score, model, np.array(numbers, np.uint32), states, np.empty(16, np.float32))


def is_direct(scorer: kenlm.Model) -> bool:
    """Say whether the object holds just what KenLM 0.3's does: the model, `path` and the vocabulary."""
    if not _TESTED_PLATFORM or type(scorer) is not kenlm.Model:
        return False
    if kenlm.Model.__basicsize__ != _HEAD + 3 * _POINTER:
        return False
    if _follow(id(scorer) + _HEAD + _POINTER) != id(scorer.path):
        return False
    return _is_probing(_follow(_follow(id(scorer) + _HEAD)))


@functools.cache
def _is_probing(methods: int) -> bool:
    """Say whether a table of virtual methods is that of KenLM's probing model."""
    type_info = _follow(methods - _POINTER)
    return bool(type_info) and ctypes.string_at(_follow(type_info + _POINTER)) == _MODEL_CLASS


def _follow(address: int) -> int:
    return ctypes.c_size_t.from_address(address).value


def ask(lookup: Any, context: int, word: int, out: int) -> tuple[float, int]:
    """Return the word's score after a context, and the length of the n-gram found. Its state goes to `out`.

    `lookup` is a `Binding` in Python and a `Direct` in a kernel.
    """
    found = lookup.full_score(lookup.states[context], lookup.words[word], lookup.states[out])
    return found.log_prob, found.ngram_length


@overload(ask, strict=False, jit_options=OPTIONS)
def _ask_directly(lookup: Any, context: Any, word: Any, out: Any) -> Any:
    def call(lookup: Direct, context: int, word: int, out: int) -> tuple[float, int]:
        states, size, reply = lookup.states.ctypes.data, 4 * _STATE_WORDS, lookup.reply.ctypes.data
        before, after = states + np.uint64(context * size), states + np.uint64(out * size)
        length = _call_full_score(lookup.full_score, reply, lookup.model, before, lookup.words[word], after)
        return float(np.float64(lookup.reply[0])), length

    return call


def _type_full_score(
    typing: Any, method: Any, reply: Any, model: Any, before: Any, word: Any, after: Any
) -> Any:
    """Call BaseFullScore, which writes a float and then a byte, the n-gram's length, to `reply`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, *passed = arguments
        shape = ir.FunctionType(ir.VoidType(), [value.type for value in passed])
        builder.call(builder.inttoptr(address, shape.as_pointer()), passed)
        length = builder.inttoptr(builder.add(passed[0], passed[0].type(4)), ir.IntType(8).as_pointer())
        return builder.load(length)

    return types.uint8(method, reply, model, before, word, after), generate


_call_full_score: Any = intrinsic(_type_full_score)
