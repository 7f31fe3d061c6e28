"""BLEU against time for the neural orderer, on NTREX sentences of 5-20 words.

The targets are for every tenth sentence, with GPT-2 small and the default budget, on two idle cores.
`--tuning N` uses N others. On a busy machine, compare the processor seconds of `--threads 1`.
"""

import json
import random
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.ordering_data import load_4gram, make_parser, read_sentences
from regen_core.lm import LanguageModel
from regen_core.ordering import DEFAULT_NEURAL_BUDGET, load_neural_model, order_bag
from regen_core.text.bleu import score_bleu

GPT2, WORDS = "openai-community/gpt2", [5, 20]
LARGE_BLEU, SMALL_GAIN, SECONDS = 68, 20, 3

Run = dict[str, Any]


def choose_sentences(data: Path, tuning: int | None, words: Sequence[int]) -> list[list[str]]:
    sentences = read_sentences(data, *words)
    if tuning is None:
        return sentences[9::10]
    others = [words for index, words in enumerate(sentences) if index % 10 not in (0, 9)]
    return random.Random(0).sample(others, tuning)


def measure(sentences: Sequence[list[str]], model: LanguageModel, **options: Any) -> Run:
    clocks = {"seconds": time.perf_counter, "processor_seconds": time.process_time}
    started = {name: clock() for name, clock in clocks.items()}
    # With a limit this long, the budget alone ends each search, however busy the machine is.
    found = [order_bag(words, model, tokenised=True, time_limit=1e6, **options).words for words in sentences]
    times = {name: round((clock() - started[name]) / len(found), 4) for name, clock in clocks.items()}
    bleu = score_bleu(list(map(" ".join, found)), list(map(" ".join, sentences))).bleu
    restored = sum(ours == theirs for ours, theirs in zip(found, sentences, strict=True))
    return {"bags": len(found), "bleu": round(bleu, 2), "restored": restored, **times}


def misses_target(run: Run, alone: Run) -> bool:
    least = LARGE_BLEU if run["corpus"] == "large" else alone["bleu"] + SMALL_GAIN
    return run["bleu"] < least or run["seconds"] > SECONDS


def plot(runs: Sequence[Run], path: Path) -> None:
    """Draw a line for each pair of models, from the n-gram model alone through each budget."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    def series(run: Run) -> str:
        return f"{run['neural'].split('/')[-1]} and the {run['corpus']} 4-gram, {run['bags']} bags"

    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()
    for label, group in groupby(sorted(runs, key=lambda run: (series(run), run["budget"])), series):
        points = {run["budget"]: (run["processor_seconds"], run["bleu"]) for run in group}
        axes.plot(*zip(*points.values(), strict=True), "o-", label=label)
        for budget, point in points.items():
            axes.annotate(str(budget or ""), point, (0, 5), textcoords="offset points", ha="center", size=7)
    axes.set(xlabel="Processor seconds a bag (the budget is above each point)", ylabel="BLEU")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", fontsize=8)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    import torch

    parser = make_parser(__doc__)
    parser.add_argument("--corpus", nargs="+", choices=["large", "small"], default=["large", "small"])
    parser.add_argument("--neural", nargs="+", default=[GPT2])
    parser.add_argument("--budget", nargs="+", type=int, default=[DEFAULT_NEURAL_BUDGET])
    parser.add_argument("--tuning", type=int, metavar="N")
    parser.add_argument("--words", nargs=2, type=int, default=WORDS, metavar=("FEWEST", "MOST"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    sentences, runs, missed = choose_sentences(arguments.data, arguments.tuning, arguments.words), [], False
    has_targets = arguments.tuning is None and arguments.words == WORDS
    for corpus in arguments.corpus:
        model = load_4gram(corpus, arguments)
        for name in arguments.neural:
            neural = load_neural_model(name)
            for budget in [0, *arguments.budget]:
                options = {"neural": neural, "neural_budget": budget} if budget else {}
                runs.append(
                    {"corpus": corpus, "neural": name, "budget": budget}
                    | measure(sentences, model, **options)
                )
                print(json.dumps(runs[-1]), flush=True)
                if (name, budget) == (GPT2, DEFAULT_NEURAL_BUDGET) and has_targets:
                    missed |= misses_target(
                        runs[-1], next(run for run in reversed(runs) if not run["budget"])
                    )
    if arguments.plot:
        plot(runs, arguments.plot)
    raise SystemExit("A target was missed." if missed else 0)


if __name__ == "__main__":
    main()
