"""The models and the news sentences that the word-ordering benchmarks share."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.training import CORPORA, add_data_argument, train
from regen_core.lm import LanguageModel, load_model
from regen_core.ordering import order_bag
from regen_core.text.files import read_lines


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add_data_argument(parser)
    parser.add_argument("--models", type=Path, help="a folder that keeps the trained models between runs")
    return parser


def load_4gram(corpus: str, arguments: argparse.Namespace) -> LanguageModel:
    """Load the 4-gram. Another process trains it, which adds nothing to this one's peak memory."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(arguments.models or scratch, f"{corpus}4.arpa")
        if not path.exists():
            train([arguments.data / name for name in CORPORA[corpus]], 4, path)
        model = load_model(path)
    order_bag(["warming", "up"], model)
    return model


def read_sentences(data: Path, fewest: int = 1, most: int = 1000) -> list[list[str]]:
    sentences = (line.split(" ") for line in read_lines(data / "news/ntrex.tok"))
    return [words for words in sentences if fewest <= len(words) <= most]
