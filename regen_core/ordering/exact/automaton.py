"""The smallest graph that scores every order of a bag as the model does."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from regen_core.ordering.exact.bag import Puzzle, Unit
from regen_core.ordering.exact.graph import Arcs, Graph
from regen_core.ordering.exact.kernel import kernel, uint64
from regen_core.ordering.exact.ngrams import ROOT, Ngrams


class Automaton(NamedTuple):
    """`score[state, word]` and `target[state, word]`, with </s> as the last word.

    Where `listed[state, word]` is false, the arc is the parent state's, plus the state's backoff.
    """

    score: np.ndarray
    target: np.ndarray
    listed: np.ndarray
    parent: np.ndarray
    backoff: np.ndarray

    @classmethod
    def of(cls, ngrams: Ngrams) -> "Automaton":
        """Make a state of each context that lists a word of the bag, and of each single word."""
        columns = int(ngrams.first[1])
        is_state = ngrams.first[1:] > ngrams.first[:-1]
        is_state[: columns + 1] = True
        shape = np.count_nonzero(is_state), columns
        automaton = cls(
            np.empty(shape),
            np.empty(shape, np.uint32),
            np.zeros(shape, np.bool_),
            np.empty(shape[0], np.int64),
            np.empty(shape[0]),
        )
        scratch = np.empty(len(is_state), np.int64), np.empty(len(is_state)), np.empty(columns, np.int64)
        _tabulate(automaton, ngrams, is_state, *scratch)
        return automaton

    def read(self, words: Unit) -> tuple[int, float]:
        """Return the state and the score after these words at the start of a sentence."""
        state, total = self.score.shape[1], 0.0
        for word in words:
            total += self.score.item(state, word)
            state = self.target.item(state, word)
        return state, total

    def graph(self, puzzle: Puzzle) -> Graph:
        """Return the graph whose arcs each read a whole unit, with the fixed ends scored in `final`."""
        start, opening_score = self.read(puzzle.opening)
        # The closing is read as one more unit, which ends in </s>.
        units = (*puzzle.units, (*puzzle.closing, self.score.shape[1] - 1))
        spelling = np.array([word for unit in units for word in unit], np.uint64)
        bounds = np.array([0, *accumulate(map(len, units))], np.uint64)
        node_of = states = np.arange(len(self.parent))
        if puzzle.opening or len(spelling) > len(units):  # Loose words alone reach every state.
            node_of = np.zeros_like(states)
            states = states[: _number_reachable(self, spelling, bounds, start, node_of, states)]
        size, steps = len(states), sum(puzzle.counts)
        graph = Graph(
            arcs=Arcs.empty(size, size * len(puzzle.units)),
            listed=Arcs.empty(size, size * len(puzzle.units)),
            parent=np.empty(size, np.int64),
            backoff=self.backoff[states],
            final=np.empty(size),
            layers=np.zeros((steps + 1, 2), np.int64),
            stride=size,
            start=int(node_of[start]),
        )
        graph.layers[:, 1] = size
        _compose(self, spelling, bounds, states, node_of, opening_score, graph)
        return graph


@kernel
def _tabulate(
    automaton: Automaton,
    ngrams: Ngrams,
    is_state: np.ndarray,
    state_of: np.ndarray,
    toll: np.ndarray,
    leads_to: np.ndarray,
) -> None:
    """Fill the tables. A context that lists nothing is sure to back off, so it pays on the way in."""
    parent, backoff, first, word, score, child = ngrams
    states = 0
    for context in range(len(parent)):
        if is_state[context]:
            state_of[context], toll[context] = states, 0.0
            states += 1
        else:
            state_of[context] = state_of[parent[context]]
            toll[context] = backoff[context] + toll[parent[context]]

    # An n-gram of the highest order leads to the context that its suffix made.
    for context in range(len(parent)):
        if not is_state[context]:
            continue
        state, shorter = state_of[context], parent[context]
        automaton.parent[state], automaton.backoff[state] = -1, 0.0
        if context != ROOT:
            above, weight = state_of[shorter], backoff[context] + toll[shorter]
            automaton.parent[state], automaton.backoff[state] = above, weight
            for column in range(len(leads_to)):
                automaton.score[state, column] = weight + automaton.score[above, column]
                automaton.target[state, column] = automaton.target[above, column]
            for arc in range(first[shorter], first[shorter + 1]):
                leads_to[word[arc]] = child[arc]
        for arc in range(first[context], first[context + 1]):
            after = child[arc]
            if after < 0:
                after = ROOT if context == ROOT or leads_to[word[arc]] < 0 else leads_to[word[arc]]
            automaton.score[state, word[arc]] = score[arc] + toll[after]
            automaton.target[state, word[arc]] = state_of[after]
            automaton.listed[state, word[arc]] = True


@kernel
def _number_reachable(
    automaton: Automaton,
    spelling: np.ndarray,
    bounds: np.ndarray,
    start: int,
    seen: np.ndarray,
    queue: np.ndarray,
) -> int:
    """Find the states that can stand between two units, and those that they back off to. Return how many.

    It leaves them at the front of `queue`, in order, and each one's place there in `seen`.
    """
    seen[start], queue[0], waiting = True, start, 1
    while waiting:
        waiting -= 1
        state = queue[waiting]
        above = automaton.parent[state]
        if above >= 0 and not seen[above]:
            seen[above], queue[waiting] = True, above
            waiting += 1
        for unit in range(len(bounds) - 2):
            if automaton.listed[state, spelling[bounds[unit]]]:
                after = state
                for place in range(bounds[unit], bounds[unit + 1]):
                    after = automaton.target[after, spelling[place]]
                if not seen[after]:
                    seen[after], queue[waiting] = True, after
                    waiting += 1
    size = 0
    for state in range(len(seen)):
        if seen[state]:
            seen[state], queue[size] = size, state
            size += 1
    return size


@kernel
def _compose(
    automaton: Automaton,
    spelling: np.ndarray,
    bounds: np.ndarray,
    states: np.ndarray,
    node_of: np.ndarray,
    opening_score: float,
    graph: Graph,
) -> None:
    """Fill `graph` by reading each unit from each state. A unit backs off when its first word does."""
    arcs, listed, units = graph.arcs, graph.listed, uint64(len(bounds) - 2)
    arc = own = uint64(0)
    for node in range(len(states)):
        state = uint64(states[node])
        graph.parent[node] = -1 if state == ROOT else node_of[automaton.parent[state]]
        for unit in range(units + uint64(1)):
            word = spelling[bounds[unit]]
            score, after = automaton.score[state, word], automaton.target[state, word]
            for place in range(bounds[unit] + uint64(1), bounds[unit + uint64(1)]):
                score += automaton.score[after, spelling[place]]
                after = automaton.target[after, spelling[place]]
            if unit == units:
                graph.final[node] = opening_score + score
                break
            arcs.unit[arc], arcs.score[arc], arcs.target[arc] = unit, score, node_of[after]
            listed.unit[own], listed.score[own], listed.target[own] = unit, score, node_of[after]
            arc, own = arc + uint64(1), own + uint64(automaton.listed[state, word])
        arcs.first[node + 1], listed.first[node + 1] = arc, own
