"""The bottom-up walk of a tree, and all that a model may see of it.

Models get lower-cased words and their annotation, never an id, a position or a spacing mark. The units
of a node come sorted by size and then by a digest of their content, so that not even a tie can follow the
original order.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import NamedTuple

from regen_core.trees.tree import ROOT, Token, Tree, list_children, top_down

#: A node with more units than this is ordered this many at a time, which keeps the work linear.
MAX_UNITS = 100


class Word(NamedTuple):
    """`tag` is from the column that the model was asked to use, and `upos` is always the UPOS."""

    form: str
    lemma: str
    tag: str
    upos: str
    feats: str
    label: str


class Subtree(NamedTuple):
    """A finished subtree, or a head by itself. `dependents` are those of `head`, in their chosen order."""

    head: Word
    first: Word
    last: Word
    size: int
    dependents: tuple[Word, ...]


class Node(NamedTuple):
    """A head, at `units[head]`, and its finished subtrees. `parent` is None at the root.

    `whole` is false for one instalment of a node that has more than `MAX_UNITS` units.
    """

    units: list[Subtree]
    head: int
    parent: Word | None
    whole: bool = True

    @property
    def word(self) -> Word:
        return self.units[self.head].head


def _describe_word(token: Token, tags: str) -> Word:
    tag = getattr(token, tags)
    return Word(token.form.lower(), token.lemma.lower(), tag, token.upos, token.feats, token.label)


def order_tree(tree: Tree, tags: str, order_node: Callable[[Node], Sequence[int]]) -> list[int]:
    """Return the indices of the tree's words, once `order_node` has put each node's units in order."""
    words = [_describe_word(token, tags) for token in tree.tokens]
    children = list_children(tree.tokens)
    upwards = top_down(children)[::-1]
    keys = _digest(tree, words, children, upwards)
    phrases = [Subtree(word, word, word, 1, ()) for word in words]
    layouts = [[index] for index in range(len(words))]
    for head in upwards:
        dependents = sorted(children[head], key=keys.__getitem__)
        parent = None if tree.tokens[head].head == ROOT else words[tree.tokens[head].head]
        for start in range(0, len(dependents), MAX_UNITS - 1):
            members = [head, *dependents[start : start + MAX_UNITS - 1]]
            members.sort(key=lambda index: (phrases[index].size, keys[index]))
            units = [phrases[index] for index in members]
            node = Node(units, members.index(head), parent, whole=len(dependents) < MAX_UNITS)
            order = order_node(node)
            ordered, place = [members[unit] for unit in order], order.index(node.head)
            layouts[head] = [*ordered[:place], *layouts[head], *ordered[place + 1 :]]
            phrases[head] = _join([node.units[unit] for unit in order], place)
    return _flatten(layouts, children[ROOT][0])


def original_nodes(tree: Tree, tags: str) -> list[Node]:
    """Return the nodes that have dependents, bottom up, with their units as the sentence orders them.

    A subtree counts as standing where its head stands, which makes a non-projective tree projective.
    """
    words = [_describe_word(token, tags) for token in tree.tokens]
    children = list_children(tree.tokens)
    phrases = [Subtree(word, word, word, 1, ()) for word in words]
    nodes = []
    for head in reversed(top_down(children)):
        if children[head]:
            members, parent = sorted([head, *children[head]]), tree.tokens[head].head
            units, place = [phrases[index] for index in members], members.index(head)
            nodes.append(Node(units, place, None if parent == ROOT else words[parent]))
            phrases[head] = _join(units, place)
    return nodes


def _join(units: Sequence[Subtree], place: int) -> Subtree:
    dependents = tuple(unit.head for index, unit in enumerate(units) if index != place)
    size = sum(unit.size for unit in units)
    return Subtree(units[place].head, units[0].first, units[-1].last, size, dependents)


def _digest(
    tree: Tree, words: Sequence[Word], children: Sequence[Sequence[int]], upwards: Sequence[int]
) -> list[tuple[bytes, bytes]]:
    """Return a sort key for each word's subtree.

    The second half of a key sees capitals. It parts only subtrees that are the same in lower case, so
    that which of “The” and “the” comes first does not fall to their ids.
    """
    keys = [
        (_hash("\t".join(word).encode()), token.form.encode())
        for word, token in zip(words, tree.tokens, strict=True)
    ]
    for head in upwards:
        if children[head]:
            plain, cased = zip(keys[head], *sorted(keys[child] for child in children[head]), strict=True)
            keys[head] = _hash(b"".join(plain)), _hash(b"\t".join(cased))
    return keys


def _hash(content: bytes) -> bytes:
    return blake2b(content, digest_size=12).digest()


def _flatten(layouts: Sequence[Sequence[int]], root: int) -> list[int]:
    order, stack = [], [(root, False)]
    while stack:
        index, is_word = stack.pop()
        if is_word:
            order.append(index)
        else:
            stack += [(member, member == index) for member in reversed(layouts[index])]
    return order
