"""The five models that Gali, Venkatapathy and Rama name. They define none, so these are our reading.

All are bigram models, since the paper's graph scores an edge by p(y | x).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from regen_core.trees.bigrams import EDGE, Bigrams, Counts
from regen_core.trees.graph import PhraseGraph
from regen_core.trees.phrases import Node, original_nodes
from regen_core.trees.tree import Tree, list_children, top_down

PAPER_MODELS = ("sentential", "subtree-type", "head-word", "pos", "head-marked-pos")

# No tag holds a tab, so a marked tag cannot be mistaken for another.
_MARK = "\thead"
_ANY_TAG = ""

#: The tag of the subtree's head, two symbols, and how often the second followed the first.
Sighting = tuple[str, str, str, int]


class PaperModel:
    """`counts` has a table for each tag of a subtree's head; `sentential` has just one."""

    def __init__(self, name: str, counts: Mapping[str, Counts]) -> None:
        self.name, self.counts = name, counts
        pooled: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for table in counts.values():
            for before, row in table.items():
                pooled[before].update(row)
        self._general = Bigrams(pooled)
        typed = {} if name == "sentential" else counts
        self._by_tag = {tag: Bigrams(table, self._general) for tag, table in typed.items()}

    @classmethod
    def train(cls, name: str, trees: Iterable[Tree], tags: str) -> "PaperModel":
        counts: dict[str, dict[str, dict[str, int]]] = {}
        for tree in trees:
            for tag, before, after, times in _sight(name, tree, tags):
                row = counts.setdefault(tag, {}).setdefault(before, {})
                row[after] = row.get(after, 0) + times
        return cls(name, counts)

    def graph(self, node: Node) -> PhraseGraph:
        """Return the words inside a finished subtree score the same in any order, so only its ends count."""
        bigrams = self._by_tag.get(node.word.tag, self._general)
        firsts, lasts = zip(*_ends(self.name, node), strict=True)
        # To a model of whole sentences, a phrase inside one has neighbours that are not yet known.
        inside = self.name == "sentential" and node.parent is not None
        scores = [
            [bigrams.log10prob(last, first) for first in firsts]
            + [0.0 if inside else bigrams.log10prob(last, EDGE)]
            for last in (*lasts, None if inside else EDGE)
        ]
        return PhraseGraph.of_bigrams(scores, node.head)


def _ends(name: str, node: Node) -> list[tuple[str, str]]:
    """Return the first and the last symbol of each unit."""
    if name in ("sentential", "subtree-type"):
        return [(unit.first.form, unit.last.form) for unit in node.units]
    symbols = [unit.head.form if name == "head-word" else unit.head.tag for unit in node.units]
    if name == "head-marked-pos":
        symbols[node.head] += _MARK
    return [(symbol, symbol) for symbol in symbols]


def _sight(name: str, tree: Tree, tags: str) -> Iterator[Sighting]:
    if name == "sentential":
        for before, after in pairwise([EDGE, *map(str.lower, tree.words), EDGE]):
            yield _ANY_TAG, before, after, 1
        return
    nodes = original_nodes(tree, tags)
    above = _tags_above(tree, tags) if name == "subtree-type" else [Counter[str]()] * len(nodes)
    for node, outer in zip(nodes, above, strict=True):
        for (_, before), (after, _) in pairwise([(EDGE, EDGE), *_ends(name, node), (EDGE, EDGE)]):
            yield node.word.tag, before, after, 1
            if EDGE not in (before, after):
                yield from ((tag, before, after, times) for tag, times in outer.items())


def _tags_above(tree: Tree, tags: str) -> list[Counter[str]]:
    """Count the tags above each of `original_nodes`: its ancestors' word strings hold its bigrams too.

    Counting them so avoids spelling out every subtree, which is quadratic in a deep tree.
    """
    children = list_children(tree.tokens)
    heads = [index for index in top_down(children) if children[index]]
    above = {heads[0]: Counter[str]()} if heads else {}
    for index in heads[1:]:
        parent = tree.tokens[index].head
        above[index] = above[parent] + Counter([getattr(tree.tokens[parent], tags)])
    return [above[index] for index in reversed(heads)]
