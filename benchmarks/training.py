"""Trains 4-gram models of the reference corpora, and compares their scores with those of KenLM's lmplz.

Run as `python -m benchmarks.training`. Time and memory are those of the whole `regen lm train` command.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from regen_core.lm import LanguageModel, load_model
from regen_core.text.files import read_lines

CORPORA = {"small": ["corpus/small.tok.gz"], "large": ["corpus/small.tok.gz", "corpus/extra-news.tok.gz"]}
TARGETS = {"small": (30, 2), "large": (180, 6)}  # seconds and gigabytes, for the 4-gram
TOLERANCE = 0.01


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    folder = os.environ.get("REGEN_TEST_DATA")
    parser.add_argument("--data", type=Path, default=folder, required=not folder, help="the reference data")


def train(corpora: list[Path], order: int, output: Path) -> tuple[float, float]:
    """Return the command's seconds, and its peak memory in gigabytes."""
    command = [sys.executable, "-m", "evaluation.cli", "lm", "train", *map(str, corpora), "--tokenised"]
    started = time.perf_counter()
    with subprocess.Popen([*command, f"--order={order}", f"--output={output}"], stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("Training failed.")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def largest_difference(model: LanguageModel, data: Path, column: str) -> float:
    sentences = read_lines(data / "news/ntrex.tok")
    rows = csv.DictReader(read_lines(data / "news/scores.tsv"), delimiter="\t")
    return max(
        abs(model.score(sentence.split(" "), tokenised=True) - float(row[column]))
        for sentence, row in zip(sentences, rows, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--orders", type=int, nargs="+", choices=[2, 3, 4], default=[2, 3, 4])
    arguments, missed = parser.parse_args(), False
    runs = [(name, order) for name in CORPORA for order in arguments.orders]
    print("| Corpus | Order | N-grams | Seconds | Peak GB | Largest difference from lmplz |")
    with tempfile.TemporaryDirectory() as folder:
        # All are trained before any is loaded, since a child's peak memory starts from its parent's.
        costs = {
            (name, order): train(
                [arguments.data / file for file in CORPORA[name]], order, Path(folder, f"{name}{order}")
            )
            for name, order in runs
        }
        for (name, order), (seconds, gigabytes) in costs.items():
            model = load_model(Path(folder, f"{name}{order}"))
            difference = largest_difference(model, arguments.data, f"{name}{order}_sentence")
            ngrams = sum(model.header.counts)
            print(f"| {name} | {order} | {ngrams:,} | {seconds:.1f} | {gigabytes:.2f} | {difference:.4f} |")
            missed |= seconds > TARGETS[name][0] or gigabytes > TARGETS[name][1] or difference > TOLERANCE
    if missed:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
