"""`regen lm`"""

import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from regen_core.lm import LanguageModel
    from regen_core.text.files import Source

tokenised_option = click.option("--tokenised", is_flag=True, help="Split on spaces and change nothing.")


def source_of(name: str) -> "Source":
    """Return a file named on the command line, where - is standard input."""
    from regen_core.text.files import Upload

    return Upload("standard input", sys.stdin.buffer) if name == "-" else name


def open_model(path: str) -> "LanguageModel":
    """Load a model, and pass on its warnings."""
    from regen_core.lm import load_model

    clear_up_on_terminate()
    model = load_model(path)
    for warning in model.warnings:
        click.echo(f"Warning: {path}: {warning}", err=True)
    return model


def clear_up_on_terminate() -> None:
    """Let a polite kill unwind the stack, which removes half-written and temporary files."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


@contextmanager
def training_progress() -> Iterator[Callable[[str, float], None]]:
    from tqdm import tqdm

    clear_up_on_terminate()
    with tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False, delay=1, mininterval=0.5) as bar:

        def tell(stage: str, share: float) -> None:
            bar.set_description(stage, refresh=False)
            bar.update(max(0.0, min(share, 0.9999) - bar.n))

        yield tell


@click.group("lm")
def command() -> None:
    """Train and inspect n-gram language models."""


@command.command(short_help="Train a modified Kneser-Ney model on text.")
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--order", type=int, required=True, help="The length of the longest n-grams, from 2 to 6.")
@click.option("--output", "-o", required=True, help="The ARPA file to write; gzipped if it ends in .gz.")
@tokenised_option
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def train(corpora: tuple[str, ...], order: int, output: str, tokenised: bool, as_json: bool) -> None:
    """Train a modified Kneser-Ney model on text with one sentence a line, plain or compressed."""
    from regen_core.lm import train_model

    with training_progress() as progress:
        sources = [source_of(name) for name in corpora]
        report = train_model(sources, order, output, tokenised=tokenised, progress=progress)
    for warning in report.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if as_json:
        click.echo(json.dumps(asdict(report), default=str))
        return
    click.echo(
        f"Wrote {output} in {report.seconds:.1f} s: a {order}-gram model with {sum(report.ngrams):,} n-grams "
        f"(sentences: {report.sentences:,}; tokens: {report.tokens:,})."
    )


@command.command()
@click.argument("sentences", metavar="SENTENCES")
@click.option("--lm", "model_path", metavar="MODEL", required=True, help="An ARPA language model.")
@tokenised_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each sentence.")
def score(sentences: str, model_path: str, tokenised: bool, as_json: bool) -> None:
    """Print the log10 probability of each line of SENTENCES as it stands."""
    from regen_core.text.files import read_lines
    from regen_core.text.tokenise import split_spaces

    lines, model = read_lines(source_of(sentences)), open_model(model_path)
    for line in lines:
        words = split_spaces(line) if tokenised else model.tokenise(line)
        log10prob = model.score(words, tokenised=tokenised)
        unknown = [word for word in words if model.key(word, tokenised=tokenised) not in model]
        record = {"text": line, "log10prob": log10prob, "unknown": unknown}
        click.echo(json.dumps(record) if as_json else f"{log10prob:.4f}\t{line}")
