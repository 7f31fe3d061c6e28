"""The search: the n-gram model's best orders, then a beam search, then swaps of phrases."""

import time
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from math import inf, log
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from regen_core.lm import LanguageModel
from regen_core.ordering.neural.estimates import FORBIDDEN, estimate_completions, propose_swaps
from regen_core.ordering.neural.prefixes import PASS_COST, Exhausted
from regen_core.ordering.neural.scoring import Hypothesis, Scorer
from regen_core.ordering.problem import Problem

if TYPE_CHECKING:
    from regen_core.ordering.neural.model import NeuralModel

SEEDS = 4
"""How many of the n-gram model's best orders the search starts from."""

BEAM_SHARE = 0.55
"""The beam search's part of the budget. Swaps of phrases have the rest."""

MARGIN = 12.0
"""A hypothesis this far behind the best, as a natural log, is not worth reading."""

FORM_PENALTY = 3.0
"""A word's second-best form waits behind other words, since it seldom changes the order."""

BRANCHES = 12
"""The most words by which one hypothesis is extended."""

PARENTS, PROPOSALS, ROUND = 4, 100, 100
"""A round of swaps weighs so many proposals from each of so many sentences, and reads so many tokens."""

Order = tuple[int, ...]


class Found(NamedTuple):
    """Orders of the problem's units, best first, with the neural model's log10 probability of each."""

    orders: list[tuple[Sequence[int], float | None]]
    note: str


class _Sentence(NamedTuple):
    score: float
    neural: float
    hypothesis: Hypothesis


def improve(
    problem: Problem,
    seeds: Sequence[Sequence[int]],
    model: LanguageModel,
    neural: "NeuralModel",
    budget: int,
    deadline: float,
) -> Found:
    """Search from `seeds`, the n-gram model's best orders, reading about `budget` tokens for each word."""
    search = _Search(problem, model, neural, budget, deadline)
    orders = [tuple(word for unit in seed for word in search.spans[unit]) for seed in seeds]
    note = ""
    try:
        search.run(orders)
    except Exhausted as limit:
        note = f"The neural search stopped at its limit of {limit}."
    if not search.sentences:
        return Found([(seed, None) for seed in seeds[:1]], f"{note} This is the n-gram model's order.")
    if search.is_hurried and not note:
        note = "The time limit narrowed the neural search."
    units = {span[0]: unit for unit, span in enumerate(search.spans)}
    best = search.ranking()[: problem.nbest]
    return Found(
        [([units[w] for w in s.hypothesis.words if w in units], s.neural / log(10)) for s in best], note
    )


class _Search:
    """Orders here are of words. `spans` has each unit's words, and `allowed` keeps them together."""

    def __init__(
        self, problem: Problem, model: LanguageModel, neural: "NeuralModel", budget: int, deadline: float
    ) -> None:
        self.problem, self.deadline, self.tree = problem, deadline, neural.new_tree(deadline)
        self.words = problem.spell(range(len(problem.units)))
        self.spans = [range(*ends) for ends in pairwise(accumulate(map(len, problem.units), initial=0))]
        self.scorer = Scorer(self.words, model, neural, self.tree)
        self.budget = min(budget * len(self.words), 0.9 * neural.capacity)
        self.allowed = self._list_allowed_pairs()
        self.sentences: dict[tuple[str, ...], _Sentence] = {}
        self.is_hurried = False

    def run(self, seeds: Sequence[Order]) -> None:
        self.scorer.survey()
        self._read((seed, self.scorer.empty) for seed in seeds[:SEEDS])
        self._search_beam()
        while self._swap_phrases():
            pass
        for start in range(SEEDS, len(seeds), SEEDS):
            if len(self.sentences) < self.problem.nbest:
                self._read((seed, self.scorer.empty) for seed in seeds[start : start + SEEDS])

    def ranking(self) -> list[_Sentence]:
        return sorted(self.sentences.values(), key=lambda sentence: -sentence.score)

    def _list_allowed_pairs(self) -> np.ndarray:
        allowed = ~np.eye(len(self.words) + 1, dtype=bool)
        ties = [pair for span in self.spans for pair in pairwise(span)]
        if self.problem.first is not None:
            ties.append((-1, self.spans[self.problem.first][0]))
        if self.problem.last is not None:
            ties.append((self.spans[self.problem.last][-1], -1))
        for word, following in ties:
            allowed[word] = allowed[:, following] = False
            allowed[word, following] = True
        return allowed

    def _estimate_pairs(self) -> np.ndarray:
        return np.where(self.allowed, self.scorer.estimate_pairs(), FORBIDDEN)

    def _allowance(self, passes: int) -> float:
        """Return how many more tokens the budget and the clock allow, in so many passes."""
        in_budget = self.budget - self.tree.size
        in_time = 0.9 * (self.deadline - time.perf_counter()) / self.scorer.neural.pace - passes * PASS_COST
        self.is_hurried |= in_time < in_budget
        return min(in_budget, in_time)

    def _read(self, orders: Iterable[tuple[Order, Hypothesis]], allowance: float = inf) -> None:
        """Score whole orders, each written like a hypothesis, until the allowance of tokens is spent."""
        paths = []
        for order, like in orders:
            paths.append(self.scorer.spell(order, like))
            self.scorer.submit(paths[-1])
            if self.tree.waiting >= allowance:
                break
        self.tree.flush()
        self._keep(path[-1] for path in paths)
        for hypothesis in {h.text: h for path in paths for h in path}.values():
            self.scorer.look_ahead(hypothesis)

    def _keep(self, finished: Iterable[Hypothesis]) -> None:
        for hypothesis in finished:
            sentence = _Sentence(*self.scorer.score_sentence(hypothesis), hypothesis)
            key = self._spell(hypothesis.words)
            self.sentences[key] = max(self.sentences.get(key, sentence), sentence, key=lambda s: s.score)

    def _spell(self, order: Order) -> tuple[str, ...]:
        return tuple(self.words[word] for word in order)

    def _search_beam(self) -> None:
        beam = [self.scorer.empty]
        for left in range(len(self.words), 0, -1):
            allowance = self._allowance(left + 2) * BEAM_SHARE
            allowance /= BEAM_SHARE * left + (1 - BEAM_SHARE) * len(self.words)
            extensions, beam = self._rank_extensions(beam), []
            for extension in extensions:
                self.scorer.submit([extension])
                beam.append(extension)
                if max(self.tree.waiting, len(beam) / 2) >= allowance:
                    break
            self.tree.flush()
        self._keep(beam)

    def _rank_extensions(self, beam: Sequence[Hypothesis]) -> Iterable[Hypothesis]:
        """Yield the hypotheses that are one word longer, the most promising first.

        Of those with the same words and the same last word, only the best goes on.
        """
        looks = [self.scorer.look_ahead(hypothesis) for hypothesis in beam]
        pairs, moves = self._estimate_pairs(), []
        usual = pairs.max(0)
        for hypothesis, gains in zip(beam, looks, strict=True):
            lead = usual - gains.max(1)
            for word in sorted(self._list_choices(hypothesis.words), key=lead.__getitem__)[:BRANCHES]:
                moves.append((hypothesis, word, self.scorer.score(hypothesis) + gains[word]))
        left = np.ones((len(moves), len(self.words)))
        for row, (hypothesis, word, _) in zip(left, moves, strict=True):
            row[[*hypothesis.words, word]] = 0
        ahead = estimate_completions(pairs, np.array([word for _, word, _ in moves]), left)
        promise = np.array([scores for *_, scores in moves]) + ahead[:, None]
        promise -= FORM_PENALTY * (promise < promise.max(1, keepdims=True))
        seen, count = set(), np.count_nonzero(promise >= promise.max() - MARGIN)
        for place in np.argsort(-promise, axis=None, kind="stable")[:count]:
            move, choice = divmod(place, promise.shape[1])
            hypothesis, word, _ = moves[move]
            form = self.scorer.choices[word, choice]
            key = left[move].tobytes(), form
            if key not in seen:
                seen.add(key)
                yield self.scorer.extend(hypothesis, word, form)

    def _list_choices(self, placed: Order) -> list[int]:
        """List the words that may come next, with one copy of each unit that repeats."""
        previous, used = placed[-1] if placed else -1, set(placed)
        if placed and not any(previous == span[-1] for span in self.spans):
            return [previous + 1]
        if not placed and self.problem.first is not None:
            return [self.spans[self.problem.first][0]]
        unused = [unit for unit, span in enumerate(self.spans) if span[0] not in used]
        free = {self.problem.units[unit]: unit for unit in unused if unit != self.problem.last}
        return [self.spans[unit][0] for unit in free.values() or unused]

    def _swap_phrases(self) -> bool:
        """Score the most promising neighbours of the best few sentences. Say whether there were any."""
        allowance, pairs, ranking = self._allowance(1), self._estimate_pairs(), self.ranking()
        if allowance < PASS_COST:
            return False
        proposals = [
            (parent.score + gain, order, parent.hypothesis)
            for parent in ranking[:PARENTS]
            for gain, order in propose_swaps(pairs, parent.hypothesis.words, PROPOSALS)
            if parent.score + gain > ranking[0].score - MARGIN
        ]
        proposals.sort(key=lambda proposal: -proposal[0])
        self._read(self._sift((order, like) for _, order, like in proposals), min(allowance, ROUND))
        return len(self.sentences) > len(ranking)

    def _sift(self, orders: Iterable[tuple[Order, Hypothesis]]) -> Iterable[tuple[Order, Hypothesis]]:
        """Yield the orders that meet the constraints and spell a new sentence."""
        seen = set(self.sentences)
        for order, like in orders:
            if (key := self._spell(order)) not in seen and self.allowed[(-1, *order), (*order, -1)].all():
                seen.add(key)
                yield order, like
