"""The reference corpus's models and scores, and an oracle that tries every order."""

import csv
import fcntl
import os
from functools import cache
from itertools import permutations
from pathlib import Path

from regen_core.lm import load_model, train_models

FIXTURES = Path(__file__).parent.parent / "fixtures"
ORDERS = (2, 3, 4)


@cache
def train_once(run, corpus, tokenised):
    """The corpus's models by order. Under xdist the first worker to ask trains them for all."""
    folder = (run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / f"models-{corpus.name}"
    folder.mkdir(exist_ok=True)
    paths = {order: folder / f"{order}.arpa" for order in ORDERS}
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not all(path.exists() for path in paths.values()):
            train_models(corpus, paths, tokenised=tokenised)
    return {order: load_model(path) for order, path in paths.items()}


def read_news(data):
    """Each row of the reference scores, with its sentence's words as `tokens`."""
    lines = (data / "news/ntrex.tok").read_text(encoding="utf-8").split("\n")
    with (data / "news/scores.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [
        {"tokens": lines[int(row["line"]) - 1].split(" ")} | {k: float(v) for k, v in row.items() if v}
        for row in rows
    ]


def every_order(words, model, allowed=lambda order: True):
    """The score of each distinct order of the model's own words, straight from KenLM, best first."""
    orders = filter(allowed, set(permutations(words)))
    return sorted((model.kenlm.score(" ".join(order)) for order in orders), reverse=True)
