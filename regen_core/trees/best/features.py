"""What the `best` model notices about two units of a node, hashed to rows of its weight table.

A saved model is only meaningful with the features that it was trained on: a change here needs a new
`saving.VERSION`. Nothing here names a word, a tag or a label of any language.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from regen_core.trees.phrases import Node, Subtree, Word

Codes = NDArray[np.uint32]

_LETTER, _DIGIT, _LONG_RUN = re.compile(r"[^\W\d]"), re.compile(r"\d"), re.compile("a{4,}")

_OF_UNIT = (
    *("role", "label", "form", "lemma", "tag", "upos", "feats", "suffix", "prefix", "shape", "size"),
    *("first", "first_tag", "last", "last_tag", "opener", "closer", "inside"),
)
_OF_NODE = ("label", "form", "lemma", "tag", "upos", "feats", "parent", "labels", "marks", "count")

# A template joins attributes of the earlier unit (a), the later unit (b) and their node (n). Each is also
# used with a and b swapped, and each includes both roles: head, dependent or the phrase's edge. The last
# four see the words that would meet if b came directly after a.
_TEMPLATES = """
    a.label
    a.label b.label
    a.label b.label n.tag
    a.label b.label n.label
    a.label b.label n.lemma
    a.label b.label n.labels
    a.label b.label n.marks n.upos
    a.label b.label n.feats
    a.label b.label n.label n.parent n.upos
    a.label b.label a.tag b.tag
    a.label b.label a.upos b.upos n.upos
    a.label b.label a.size b.size
    a.label b.label a.shape b.shape
    a.label b.label a.form b.form
    a.label b.label a.first b.first
    a.label b.label a.form
    a.label b.label a.form n.tag
    a.label b.label a.form n.label
    a.label b.label a.lemma b.tag
    a.label b.label a.tag
    a.label b.label a.feats
    a.label b.label a.suffix
    a.label b.label a.size n.upos
    a.label b.label a.first
    a.label b.label a.last
    a.label b.label a.opener n.upos
    a.label b.label a.closer
    a.label b.label a.inside
    a.label b.label a.first_tag a.last_tag
    a.label a.form b.opener
    a.label a.form b.size
    a.label a.opener n.lemma
    a.label a.opener a.lemma
    a.label a.tag n.marks
    a.label a.form n.labels
    a.lemma
    a.prefix a.label
    a.last b.first
    a.last_tag b.first_tag
    a.last b.first_tag
    a.last_tag b.first
"""


@lru_cache(maxsize=1 << 18)
def _code(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=4).digest(), "little")


def _list_templates() -> list[tuple[str, ...]]:
    swapped = _TEMPLATES.replace(" a.", " _.").replace(" b.", " a.").replace(" _.", " b.")
    lines = f"{_TEMPLATES.strip()}\n{swapped.strip()}".splitlines()
    return sorted({tuple(sorted([*line.split(), "a.role", "b.role"])) for line in lines})


def _multipliers(owner: str, attributes: Iterable[str]) -> Codes:
    """Give each attribute an odd number of its own in a template that uses it, and 0 elsewhere."""
    templates = _list_templates()
    names = [f"{owner}.{attribute}" for attribute in attributes]
    rows = [
        [_code(" ".join([name, *used])) | 1 if name in used else 0 for used in templates] for name in names
    ]
    return np.array(rows, dtype=np.uint32)


_EARLIER, _LATER = _multipliers("a", _OF_UNIT), _multipliers("b", _OF_UNIT)
_SHARED = _multipliers("n", _OF_NODE)
_EDGE = ("\n",) * len(_OF_UNIT)


def encode_node(node: Node) -> Codes:
    """Encode the node's attributes, then each unit's, then those of the phrase's edge, as one row."""
    units = (_describe_unit(unit, index == node.head) for index, unit in enumerate(node.units))
    return np.fromiter(map(_code, chain(_describe_node(node), *units, _EDGE)), dtype=np.uint32)


def hash_features(codes: Codes, bits: int) -> Codes:
    """Hash rows of `encode_node` to a table row for each node, earlier unit, later unit and template."""
    units = codes[:, len(_OF_NODE) :].reshape(len(codes), -1, len(_OF_UNIT))
    earlier = units @ _EARLIER + (codes[:, : len(_OF_NODE)] @ _SHARED)[:, None]
    return (earlier[:, :, None] + (units @ _LATER)[:, None]) >> np.uint32(32 - bits)


def _describe_node(node: Node) -> tuple[str, ...]:
    word, others = node.word, [unit for index, unit in enumerate(node.units) if index != node.head]
    parent = node.parent.upos if node.parent else ""
    labels = _as_set(unit.head.label for unit in others)
    marks = _as_set(unit.head.form for unit in others if not any(map(str.isalnum, unit.head.form)))
    count = _bucket(len(others))
    return word.label, word.form, word.lemma, word.tag, word.upos, word.feats, parent, labels, marks, count


def _describe_unit(unit: Subtree, is_head: bool) -> tuple[str, ...]:
    word, first, last = unit.head, unit.first, unit.last
    return (
        "head" if is_head else "dependent",
        "" if is_head else word.label,
        *(word.form, word.lemma or word.form, word.tag, word.upos, word.feats, word.form[-3:], word.form[:3]),
        _shape(word.form),
        _bucket(unit.size),
        *(first.form, first.tag, last.form, last.tag),
        *(_outermost(unit.dependents), _outermost(unit.dependents[::-1])),
        _as_set(dependent.label for dependent in unit.dependents),
    )


@lru_cache(maxsize=1 << 16)
def _shape(form: str) -> str:
    """Tell an initial from a name, and a day from a year."""
    return _LONG_RUN.sub("aaa", _DIGIT.sub("0", _LETTER.sub("a", form)))


def _outermost(words: Iterable[Word]) -> str:
    """Return the first dependent that is not a mark: often a preposition, a postposition or a conjunction."""
    return next((f"{word.label}\t{word.form}" for word in words if word.form[0].isalnum()), "")


def _as_set(texts: Iterable[str]) -> str:
    return "\t".join(sorted(set(texts)))


def _bucket(count: int) -> str:
    """Return two steps to each doubling, up to 32."""
    return str((min(count, 32) ** 2).bit_length())
