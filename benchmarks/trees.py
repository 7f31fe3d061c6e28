"""Tree realisation: the paper's Figure 1, all six models, speed, and Hindi and Arabic.

python -m benchmarks.trees [DATA] [--parts figure models speed languages] [--split dev] [--figure OUT.svg]

DATA, or REGEN_TEST_DATA, is a folder whose treebanks/ holds en_ewt-{train,dev,test}, hi_pud and ar_pud from
Universal Dependencies, each as .conllu.gz. The exit status is 1 if a target is missed.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from regen_core.text.bleu import score_bleu
from regen_core.trees import MODELS, Scores, Tree, read_treebank, score_realiser, train_realiser
from regen_core.trees.figure import BEAMS, plot_beams
from regen_core.trees.tree import ROOT, list_children

PARTS = ("figure", "models", "speed", "languages")
PAPERS_BEST = "head-marked-pos"
# The parallel treebanks have 1,000 sentences and no split of their own.
PUD_TRAINING = 800

#: What is asked for, and whether it was reached.
Targets = Iterator[tuple[str, bool]]


def figure(train: Path, test: Path, output: Path | None) -> Targets:
    realiser, trees = train_realiser(read_treebank(train), PAPERS_BEST), read_treebank(test)
    scores = {beam: score_realiser(realiser, trees, beam=beam) for beam in BEAMS}
    print_header("K")
    for beam, each in scores.items():
        print_row(str(beam or "exact"), each)
    print(f"The exact search proved {scores[0].optimal:,} of {len(trees):,} trees.")
    if output:
        plot_beams(list(scores.values()), PAPERS_BEST, output)
    yield f"{PAPERS_BEST} reaches BLEU 60 at K = 30", scores[30].bleu >= 60
    yield "K = 30 is within 2 of exact", scores[0].bleu - scores[30].bleu <= 2
    yield "K = 30 is 20 above K = 1", scores[30].bleu - scores[1].bleu >= 20


def models(train: Path, test: Path) -> Targets:
    training, trees = read_treebank(train), read_treebank(test)
    print_header("Model and tags")
    scores = {}
    for model, tags in [*((model, "xpos") for model in MODELS), ("best", "upos"), (PAPERS_BEST, "upos")]:
        scores[model, tags] = score_realiser(train_realiser(training, model, tags=tags), trees)
        print_row(f"`{model}`, {tags.upper()}", scores[model, tags])
    print_ceiling(trees)
    yield "best reaches BLEU 83", scores["best", "xpos"].bleu >= 83


def speed(train: Path, test: Path) -> Targets:
    """Whole commands, so starting, reading, saving and loading all count."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "ewt.realiser")
        training = time_command("--train", train, "--save", saved)
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        size = saved.stat().st_size / 1e6
        realising, exact = (time_command(test, "--load", saved, "--beam", beam) for beam in (30, 0))
    print(
        f"\nTraining and saving best: {training:.1f} s, {memory:.0f} MB of memory, a file of {size:.0f} MB."
    )
    print(f"Loading it and realising: {realising:.1f} s at K = 30, {exact:.1f} s by exact search.")
    yield "training takes under 60 s", training < 60
    yield "realising takes under 10 s", realising < 10


def languages(folder: Path) -> None:
    for name in ("hi_pud", "ar_pud"):
        trees = read_treebank(folder / f"{name}.conllu.gz")
        training, held_out = trees[:PUD_TRAINING], trees[PUD_TRAINING:]
        print_header(name)
        for model in MODELS:
            print_row(f"`{model}`", score_realiser(train_realiser(training, model), held_out))
        print_ceiling(held_out)


def time_command(*arguments: object) -> float:
    command = [str(Path(sys.executable).with_name("regen")), "realise", *map(str, arguments)]
    started = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started


def print_header(first: str) -> None:
    print(f"\n| {first} | BLEU | chrF | WER | Exact match | Seconds |\n|---|--:|--:|--:|--:|--:|")


def print_row(name: str, scores: Scores) -> None:
    figures = (scores.bleu, scores.chrf, scores.wer, scores.exact_match, scores.seconds)
    print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


def print_ceiling(trees: Sequence[Tree]) -> None:
    """Print the score of getting every node right, given that subtrees stay in one piece."""
    texts = [" ".join(projective(tree, list_children(tree.tokens), ROOT)) for tree in trees]
    originals = [" ".join(tree.words) for tree in trees]
    changed = sum(text != original for text, original in zip(texts, originals, strict=True))
    bleu = score_bleu(texts, originals).bleu
    print(f"{changed} of {len(trees):,} trees are non-projective. With every node right, BLEU is {bleu:.1f}.")


def projective(tree: Tree, children: list[list[int]], head: int) -> Iterator[str]:
    for index in sorted([head, *children[head]]):
        if index != head:
            yield from projective(tree, children, index)
        elif index != ROOT:
            yield tree.tokens[index].form


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("REGEN_TEST_DATA"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="Tune on dev alone.")
    parser.add_argument("--figure", type=Path, help="Where to write the plot.")
    options = parser.parse_args()
    if not options.data:
        parser.error("name the data folder, or set REGEN_TEST_DATA")
    folder = options.data / "treebanks"
    train, test = (folder / f"en_ewt-{split}.conllu.gz" for split in ("train", options.split))
    # Speed goes first: a child's peak memory is never reported as less than its parent's.
    parts = {"speed": speed(train, test), "figure": figure(train, test, options.figure)}
    parts["models"] = models(train, test)
    targets = [target for name, part in parts.items() if name in options.parts for target in part]
    if "languages" in options.parts:
        languages(folder)
    for target, reached in targets:
        print(f"{'Met' if reached else 'MISSED'}: {target}")
    sys.exit(not all(reached for _, reached in targets))


if __name__ == "__main__":
    main()
