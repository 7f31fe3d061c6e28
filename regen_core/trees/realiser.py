"""Training a realiser, and realising a tree with it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from regen_core.errors import InputError
from regen_core.trees.best.model import BestModel
from regen_core.trees.exact import search_exact
from regen_core.trees.graph import PhraseGraph
from regen_core.trees.nearest import search_nearest
from regen_core.trees.paper import PAPER_MODELS, PaperModel
from regen_core.trees.phrases import Node, order_tree, original_nodes
from regen_core.trees.tree import Tree

DEFAULT_MODEL = "best"
MODELS = (DEFAULT_MODEL, *PAPER_MODELS)
DEFAULT_BEAM = 30
TAGS = ("upos", "xpos")

#: The fields of a token that a model may read besides its form and head, with their names in CoNLL-U.
COLUMN_NAMES = {"lemma": "LEMMA", "upos": "UPOS", "xpos": "XPOS", "feats": "FEATS", "label": "DEPREL"}
# What the beam may spend on a node that is too wide for the exact search.
_STAND_IN_STEPS = 300_000
_ENCODING_SHARE = 0.3


@dataclass(frozen=True)
class Realisation:
    """`order` holds indices into the tree's words. `words` are lower-cased, since a capital tells of a place.

    `score` is the sum over the nodes of the model's score: log10 probabilities for the paper's models.
    `optimal` says that each node was proved to have its best order, given its finished subtrees.
    """

    order: list[int]
    words: list[str]
    score: float
    optimal: bool

    @property
    def text(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Realiser:
    """A trained model. `columns` are those of `COLUMN_NAMES` that it learnt from."""

    model: str
    tags: str
    columns: tuple[str, ...]
    _scorer: BestModel | PaperModel = field(repr=False, compare=False)

    def realise(self, tree: Tree, *, beam: int = DEFAULT_BEAM) -> Realisation:
        """Order each head and its finished subtrees, bottom up (Gali, Venkatapathy and Rama).

        A `beam` of 1 is nearest neighbour, K is K-best nearest neighbour, and 0 is the exact search. The
        result, ties included, depends on neither the tokens' ids nor their order.
        """
        if beam < 0:
            raise InputError(f"The beam cannot be {beam}.", "Give 1 or more, or 0 for the exact search.")
        outcomes: list[tuple[float, bool]] = []

        def order_node(node: Node) -> list[int]:
            graph = self._scorer.graph(node)
            order, proved = search_nearest(graph, beam) if beam else _search_fully(graph, node.whole)
            outcomes.append((graph.score(order), proved and node.whole))
            return order

        order = order_tree(tree, self.tags, order_node)
        words = [tree.tokens[index].form.lower() for index in order]
        score = math.fsum(score for score, _ in outcomes)
        return Realisation(order, words, score, all(proved for _, proved in outcomes))

    def missing_columns(self, trees: Sequence[Tree]) -> list[str]:
        """List the CoNLL-U columns that the model learnt from and these trees leave empty."""
        return [COLUMN_NAMES[column] for column in self.columns if not _has_column(trees, column)]


def check_model(name: str) -> None:
    if name not in MODELS:
        raise InputError(f"There is no tree model called “{name}”.", f"Choose from {', '.join(MODELS)}.")


def train_realiser(
    trees: Iterable[Tree],
    model: str = DEFAULT_MODEL,
    *,
    tags: str | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> Realiser:
    """Train a realiser on these trees.

    `tags` is "upos" or "xpos"; by default XPOS if most words have one, as the paper used Penn's tags.

    `progress` is called with what is being done and the share of the job that is finished.
    """
    check_model(model)
    trees, tell = list(trees), progress or (lambda stage, share: None)
    if not any(len(tree.tokens) > 1 for tree in trees):
        raise InputError("There is no word order to learn.", "Train on sentences of two or more words.")
    tags = _choose_tags(trees, model, tags)
    if model == DEFAULT_MODEL:
        read = [column for column in COLUMN_NAMES if column != "xpos" or tags == "xpos"]
        scorer: BestModel | PaperModel = _train_best(trees, tags, tell)
    else:
        read = [] if model == "sentential" else [tags]
        scorer = PaperModel.train(model, _counted(trees, "Counting", 1.0, tell), tags)
    return Realiser(model, tags, tuple(column for column in read if _has_column(trees, column)), scorer)


def _choose_tags(trees: Sequence[Tree], model: str, asked: str | None) -> str:
    if asked not in (None, *TAGS):
        raise InputError(f"There is no column of tags called “{asked}”.", "Choose upos or xpos.")
    filled = [bool(token.xpos) for tree in trees for token in tree.tokens]
    tags = asked or ("xpos" if 2 * sum(filled) > len(filled) else "upos")
    if (asked or model not in (DEFAULT_MODEL, "sentential")) and not _has_column(trees, tags):
        cause = f"The training trees have no {tags.upper()} tags for the {model} model to use."
        raise InputError(cause, "Tag them, or choose another column or model.")
    return tags


def _train_best(trees: Sequence[Tree], tags: str, tell: Callable[[str, float], None]) -> BestModel:
    from regen_core.trees.best.training import collect_examples, fit_weights  # SciPy is slow to import.

    counted = _counted(trees, "Finding features", _ENCODING_SHARE, tell)
    examples = collect_examples(node for tree in counted for node in original_nodes(tree, tags))
    weights = fit_weights(
        examples, lambda share: tell("Fitting weights", _ENCODING_SHARE + (1 - _ENCODING_SHARE) * share)
    )
    return BestModel(weights, PaperModel.train("sentential", trees, tags))


def _counted(
    trees: Sequence[Tree], stage: str, share: float, tell: Callable[[str, float], None]
) -> Iterator[Tree]:
    for done, tree in enumerate(trees, 1):
        yield tree
        tell(stage, share * done / len(trees))


def _has_column(trees: Sequence[Tree], column: str) -> bool:
    return any(getattr(token, column) for tree in trees for token in tree.tokens)


def _search_fully(graph: PhraseGraph, worth_proving: bool) -> tuple[list[int], bool]:
    if worth_proving and (order := search_exact(graph)) is not None:
        return order, True
    return search_nearest(graph, max(DEFAULT_BEAM, _STAND_IN_STEPS // graph.size**2))
