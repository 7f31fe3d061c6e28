"""Times the solvers of the paper's graph on news sentences, and checks each against the exact search.

Run as `python -m benchmarks.tsp_solvers`. Solvers that are not installed are named and left out.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.training import CORPORA, add_data_argument
from regen_core.errors import InputError
from regen_core.lm import LanguageModel, load_model, train_models
from regen_core.ordering import check_solver, order_bag
from regen_core.text.files import read_lines

# The order of the model, and the words in a bag.
SIZES = ["2:40", "3:10", "4:6"]
TOLERANCE = 0.01


def measure(solver: str, bags: Sequence[list[str]], model: LanguageModel, limit: float) -> str:
    """Return the cells of a row. A bag on which the solver failed counts only as a failure."""
    seconds, proved, reached = [], 0, 0
    for bag in bags:
        try:
            found = order_bag(bag, model, solver, time_limit=limit, tokenised=True)
        except InputError as error:
            print(error, file=sys.stderr)
            continue
        is_best = found.log10prob >= order_bag(bag, model, tokenised=True).log10prob - TOLERANCE
        if found.optimal and not is_best:
            raise SystemExit(f"{solver} claimed a proof for an order that is not the best: {found.words}")
        seconds.append(found.seconds)
        proved, reached = proved + found.optimal, reached + is_best
    times = f"{statistics.median(seconds):.3f} | {max(seconds):.3f}" if seconds else " | "
    return f"{proved} | {reached} | {len(bags) - len(seconds)} | {times}"


def installed(solver: str) -> bool:
    try:
        check_solver(solver)
    except InputError as error:
        print(f"Left out: {error.cause}")
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="ORDER:WORDS")
    parser.add_argument("--solvers", nargs="+", default=["tsp", "concorde", "lkh", "nearest"])
    parser.add_argument("--bags", type=int, default=10, help="the first so many of each size")
    parser.add_argument("--time-limit", type=float, default=30)
    arguments = parser.parse_args()
    solvers = list(filter(installed, arguments.solvers))
    sizes = [tuple(map(int, size.split(":"))) for size in arguments.sizes]
    sentences = [line.split(" ") for line in read_lines(arguments.data / "news/ntrex.tok")]
    with tempfile.TemporaryDirectory() as folder:
        paths = {order: Path(folder, f"{order}.arpa") for order, _ in sizes}
        train_models([arguments.data / name for name in CORPORA["small"]], paths, tokenised=True)
        models = {order: load_model(path) for order, path in paths.items()}
    print("| Model | Words | Bags | Solver | Proved | Best found | Failed | Median s | Longest s |")
    for order, words in sizes:
        bags = [sentence for sentence in sentences if len(sentence) == words][: arguments.bags]
        for solver in solvers:
            cells = measure(solver, bags, models[order], arguments.time_limit)
            print(f"| {order}-gram | {words} | {len(bags)} | {solver} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
