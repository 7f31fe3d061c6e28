"""A sentence with its dependency tree, as a treebank gives it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regen_core.text.tokenise import detokenise

#: The head of a tree's root.
ROOT = -1


class Token(NamedTuple):
    """A word line. `head` is an index into the tree's tokens, and a column that holds _ is empty."""

    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int
    label: str


@dataclass(frozen=True)
class Tree:
    """`tokens` are in the order of their ids. `id` is the sent_id, or else the sentence's number.

    `line` is where the sentence starts in its file, and `conllu` is the sentence as it stands there.
    """

    tokens: tuple[Token, ...]
    id: str
    line: int
    conllu: str = field(repr=False)

    @property
    def words(self) -> list[str]:
        """Return the words in their original order and case. A multiword token is given as its parts."""
        return [token.form for token in self.tokens]

    @property
    def text(self) -> str:
        """Return the words as running text, spaced by the same rules as a system's output."""
        return detokenise(self.words)


def list_children(tokens: Sequence[Token]) -> list[list[int]]:
    """Return each token's dependents. The extra last list, which `ROOT` indexes, holds the roots."""
    children: list[list[int]] = [[] for _ in range(len(tokens) + 1)]
    for index, token in enumerate(tokens):
        children[token.head].append(index)
    return children


def top_down(children: Sequence[Sequence[int]]) -> list[int]:
    """Return the tokens that can be reached from the root, each after its head."""
    order = list(children[ROOT])
    for index in order:
        order.extend(children[index])
    return order
