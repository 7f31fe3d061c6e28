"""Whole regeneration systems: a model and a solver, with the paper's chopping and back-off."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from regen_core.lm import LanguageModel
from regen_core.ordering.bags import Bag
from regen_core.ordering.solvers import check_solver
from regen_core.ordering.solving import (
    DEFAULT_BEAM,
    DEFAULT_NEURAL_BUDGET,
    DEFAULT_TIME_LIMIT,
    Ordering,
    Search,
)
from regen_core.text.chop import SHORT_PIECE, chop

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

__all__ = ["LONG_WORDS", "Regenerated", "System"]

#: The longest bag that Horvat and Byrne solved exactly with a 4-gram model.
LONG_WORDS = 18


@dataclass(frozen=True)
class Regenerated:
    """A sentence put together from its pieces.

    `log10prob` is the whole sentence's, under the system's main model. `optimal` says that every piece that
    was ordered was proved best under the model used for it.
    """

    words: list[str]
    log10prob: float
    optimal: bool
    seconds: float
    note: str = ""


@dataclass(frozen=True)
class Step:
    """One piece to order. Equal steps have equal answers, so systems can share them."""

    bag: Bag
    model: LanguageModel
    search: Search

    def run(self) -> Ordering:
        return self.search.order(self.bag, self.model)


@dataclass(frozen=True)
class System:
    """With the defaults, this is `order_bag` on the whole sentence.

    With `chop`, the sentence is cut into pieces of at most that many words, which are ordered separately
    and joined again. Pieces of `short_words` or fewer are then left as they were, as in the paper. Both let
    some of the original order through, so compare such a system only with others that chop alike.

    A piece of more than `long_words` goes to `long_model` (backing off) and `long_solver` (a heuristic),
    where they are given. `time_limit` is for each piece. `neural` takes part in every piece.
    """

    model: LanguageModel
    solver: str = "exact"
    _: KW_ONLY
    time_limit: float = DEFAULT_TIME_LIMIT
    chop: int | None = None
    long_words: int = LONG_WORDS
    long_model: LanguageModel | None = None
    long_solver: str | None = None
    short_words: int = SHORT_PIECE
    beam: int = DEFAULT_BEAM
    tokenised: bool = False
    neural: "NeuralModel | None" = None
    neural_budget: int = DEFAULT_NEURAL_BUDGET

    def __post_init__(self) -> None:
        check_solver(self.solver)
        check_solver(self.long_solver or self.solver)

    def regenerate(self, words: Sequence[str]) -> Regenerated:
        """Regenerate a sentence from its tokens, which must be in their original order if it is chopped."""
        plan = self.plan(words)
        return self.join([step.run() if isinstance(step, Step) else step for step in plan])

    def plan(self, words: Sequence[str]) -> list[Step | list[str]]:
        """List the sentence's pieces: a step for each that is to be ordered, and the words of the others."""
        if self.chop is None:
            return [self._step(words)]
        return [
            self._step(piece) if len(piece) > self.short_words else piece for piece in chop(words, self.chop)
        ]

    def join(self, pieces: Sequence[Ordering | list[str]]) -> Regenerated:
        words = [word for piece in pieces for word in (piece.words if isinstance(piece, Ordering) else piece)]
        ordered = [piece for piece in pieces if isinstance(piece, Ordering)]
        return Regenerated(
            words=words,
            log10prob=self.model.score(words, tokenised=self.tokenised),
            optimal=not self.neural and all(piece.optimal for piece in ordered),
            seconds=sum(piece.seconds for piece in ordered),
            note=" ".join(dict.fromkeys(piece.note for piece in ordered if piece.note)),
        )

    def _step(self, words: Sequence[str]) -> Step:
        model, solver = self.model, self.solver
        if len(words) > self.long_words:
            model, solver = self.long_model or model, self.long_solver or solver
        search = Search(
            solver=solver,
            time_limit=self.time_limit,
            beam=self.beam,
            tokenised=self.tokenised,
            neural=self.neural,
            neural_budget=self.neural_budget,
        )
        return Step(Bag(tuple(sorted(words))), model, search)
