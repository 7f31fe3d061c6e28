"""Times the exact search on short bags: alone, beside a beam search, and beside the paper's graph.

Run as `python -m benchmarks.ordering_speed`. A time is that of the whole call, with the small 4-gram.
"""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import mean, median
from typing import TypeVar

from benchmarks.beam_baseline import beam_search
from benchmarks.ordering_data import load_4gram, make_parser, read_sentences
from benchmarks.tsp_solvers import installed
from regen_core.errors import InputError
from regen_core.lm import LanguageModel
from regen_core.ordering import Ordering, order_bag

Bags = Sequence[list[str]]
Answer = TypeVar("Answer")

MEAN_SECONDS, TIMES_BEAM, TIMES_TSP = 0.005, 8, 1000
BEAM_WIDTH, TURN = 64, 32
TOLERANCE = 1e-3


def timed(solve: Callable[[list[str]], Answer], bags: Bags) -> tuple[list[Answer], list[float]]:
    answers, seconds = [], []
    for bag in bags:
        started = time.perf_counter()
        answers.append(solve(bag))
        seconds.append(time.perf_counter() - started)
    return answers, seconds


def alone(bags: Bags, model: LanguageModel) -> bool:
    found, seconds = timed(partial(order_bag, model=model, tokenised=True), bags)
    proved = sum(ordering.optimal for ordering in found)
    print(
        f"5-20 words: {proved} of {len(bags)} proved in {sum(seconds):.2f} s;"
        f" mean {1e3 * mean(seconds):.2f} ms, median {1e3 * median(seconds):.2f} ms,"
        f" longest {1e3 * max(seconds):.0f} ms"
    )
    return proved == len(bags) and mean(seconds) <= MEAN_SECONDS


def beside_beam(bags: Bags, model: LanguageModel) -> bool:
    """Time the search and the beam by turns, so that a busy machine slows both alike."""
    found: list[Ordering] = []
    orders: list[list[str]] = []
    ours = theirs = 0.0
    for start in range(0, len(bags), TURN):
        answers, seconds = timed(partial(order_bag, model=model, tokenised=True), bags[start : start + TURN])
        found, ours = found + answers, ours + sum(seconds)
        guesses, seconds = timed(
            partial(beam_search, scorer=model.kenlm, width=BEAM_WIDTH), bags[start : start + TURN]
        )
        orders, theirs = orders + guesses, theirs + sum(seconds)
    losses = [
        best.log10prob - model.score(order, tokenised=True) for best, order in zip(found, orders, strict=True)
    ]
    if min(losses) < -TOLERANCE:
        raise SystemExit("The beam search beat the exact one.")
    solving = sum(ordering.seconds for ordering in found)
    print(
        f"15-20 words, {len(bags)} bags: exact {1e3 * ours / len(bags):.2f} ms, beam {BEAM_WIDTH}"
        f" {1e3 * theirs / len(bags):.2f} ms, {theirs / ours:.1f} times ({theirs / solving:.1f} for solving"
        f" alone); the beam missed {sum(loss > TOLERANCE for loss in losses)} optima"
    )
    return theirs / ours >= TIMES_BEAM


def beside_tsp(bags: Bags, model: LanguageModel, solver: str, limit: float) -> bool:
    """Time the search beside a TSP solver, generously: an unproved bag counts only for the time spent."""

    def prove(bag: list[str]) -> float | None:
        try:
            tour = order_bag(bag, model, solver, time_limit=limit, tokenised=True)
        except InputError as error:
            print(error, file=sys.stderr)
            return None
        return tour.log10prob if tour.optimal else None

    found, ours = timed(partial(order_bag, model=model, tokenised=True), bags)
    optima, theirs = timed(prove, bags)
    proved = [(best, optimum) for best, optimum in zip(found, optima, strict=True) if optimum is not None]
    for best, optimum in proved:
        if abs(best.log10prob - optimum) > TOLERANCE:
            raise SystemExit(f"{solver} and the exact search disagree on {best.words}.")
    ratio = sum(theirs) / sum(ours)
    print(
        f"10 words, {len(bags)} bags: exact {1e3 * mean(ours):.2f} ms, {solver} {mean(theirs):.2f} s"
        f" (median {median(theirs):.2f} s, {len(proved)} proved), {ratio:,.0f} times"
    )
    return ratio >= TIMES_TSP


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--solvers", nargs="*", default=["concorde", "tsp"], help="for the paper's graph")
    parser.add_argument("--tsp-bags", type=int, default=10)
    parser.add_argument("--tsp-time-limit", type=float, default=10)
    arguments = parser.parse_args()
    model, bags = load_4gram("small", arguments), partial(read_sentences, arguments.data)
    met = [alone(bags(5, 20), model), beside_beam(bags(15, 20), model)]
    for solver in filter(installed, arguments.solvers):
        met.append(beside_tsp(bags(10, 10)[: arguments.tsp_bags], model, solver, arguments.tsp_time_limit))
    if not all(met):
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
