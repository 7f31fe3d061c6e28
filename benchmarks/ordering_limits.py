"""Checks that bags too long to prove come back within the time limit and 2 GB, with the large 4-gram.

Run as `python -m benchmarks.ordering_limits`. A `news` bag is running text. A `common` bag holds the
commonest words once each, which spell far more n-grams than any sentence does.
"""

import multiprocessing
import resource
import sys
import time
from collections import Counter

from benchmarks.ordering_data import load_4gram, make_parser, read_sentences
from regen_core.lm import LanguageModel
from regen_core.ordering import order_bag

CASES = [
    "news:100:5",
    "news:200:0.1",
    "news:200:1",
    "news:200:30",
    "news:400:1",
    "news:400:10",
    "common:200:2",
    "common:200:15",
]
OVERRUN, GIGABYTES = 1.1, 2


def measure(kind: str, words: list[str], model: LanguageModel, limit: float) -> None:
    """Measure one bag. In a forked process, the peak memory is the model's plus this bag's."""
    started = time.perf_counter()
    found = order_bag(words, model, time_limit=limit, tokenised=True)
    seconds = time.perf_counter() - started
    peak = (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )
    cells = f"{seconds:.3f} s | {peak:.2f} GB | {found.log10prob:.1f} | {found.gap:.1f}"
    print(f"| {kind} | {len(words)} | {limit:g} s | {cells} |", flush=True)
    sys.exit(seconds > OVERRUN * limit or peak > GIGABYTES)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--cases", nargs="+", default=CASES, metavar="KIND:WORDS:SECONDS")
    arguments = parser.parse_args()
    model, missed = load_4gram("large", arguments), False
    news = [word for sentence in read_sentences(arguments.data) for word in sentence]
    sources = {"news": news, "common": [word for word, _ in Counter(news).most_common()]}
    print("| Bag | Words | Limit | Took | Peak memory | Score | Gap |", flush=True)
    for kind, size, limit in (case.split(":") for case in arguments.cases):
        case = (kind, sources[kind][: int(size)], model, float(limit))
        child = multiprocessing.get_context("fork").Process(target=measure, args=case)
        child.start()
        child.join()
        missed |= child.exitcode != 0
    if missed:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
