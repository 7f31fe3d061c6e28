"""`regen realise`"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from evaluation.cli.lm import source_of, training_progress
from regen_core.errors import InputError
from regen_core.saving import check_output
from regen_core.text.casing import Casing
from regen_core.trees import (
    DEFAULT_BEAM,
    DEFAULT_MODEL,
    MODELS,
    Realiser,
    Scores,
    Tree,
    load_realiser,
    read_treebank,
    save_realiser,
    score_realiser,
    train_realiser,
)
from regen_core.trees.figure import BEAMS, check_figure_path, plot_beams
from regen_core.trees.realiser import TAGS

# Options that would do nothing beside another, and are refused so that nobody thinks they did.
_CLASHES = {"load": ("train", "model", "tags"), "plot": ("beam", "cased"), "score": ("cased",)}


@click.command("realise")
@click.argument("trees_path", metavar="[TREES]", required=False)
@click.option("--train", multiple=True, metavar="TREEBANK", help="CoNLL-U to train on. May be repeated.")
@click.option("--model", type=click.Choice(MODELS), help=f"[default: {DEFAULT_MODEL}]")
@click.option("--tags", type=click.Choice(TAGS), help="[default: xpos if the treebank has it]")
@click.option(
    "--beam",
    type=click.IntRange(0, 100_000),
    metavar="K",
    help=f"Paths kept: 1 is nearest neighbour, 0 the exact search.  [default: {DEFAULT_BEAM}]",
)
@click.option("--save", metavar="FILE", help="Save the trained model. TREES may then be left out.")
@click.option("--load", metavar="FILE", help="Use a saved model in place of --train.")
@click.option("--cased", is_flag=True, default=None, help="Print running text with capitals, for reading.")
@click.option("--score", is_flag=True, default=None, help="Print BLEU, chrF, WER and exact match instead.")
@click.option("--plot", metavar="FIGURE", help="Score a range of beams, and plot BLEU and time against K.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each tree, or each score.")
def command(trees_path: str | None, as_json: bool, **options: Any) -> None:
    """Put the words of each dependency tree in TREES (CoNLL-U; - for standard input) in order."""
    _check_options(trees_path, options)
    _check_outputs(trees_path, options)
    trees = [] if trees_path is None else read_treebank(source_of(trees_path))
    realiser = load_realiser(source_of(options["load"])) if options["load"] else _train(options)
    if options["save"]:
        save_realiser(realiser, options["save"])
        click.echo(f"Saved the {realiser.model} model as {options['save']}.", err=True)
    if trees and (missing := realiser.missing_columns(trees)):
        message = f"The trees have no {' or '.join(missing)}, which the model learnt from."
        click.echo(f"Warning: {message} Train on trees that are annotated alike.", err=True)
    beam = DEFAULT_BEAM if options["beam"] is None else options["beam"]
    if options["plot"] or options["score"]:
        beams = _progress(BEAMS if options["plot"] else [beam], "beam")
        scores = [score_realiser(realiser, trees, beam=each) for each in beams]
        click.echo("\n".join(_describe_scores(realiser, scores) if as_json else _format_scores(scores)))
        if options["plot"]:
            plot_beams(scores, realiser.model, Path(options["plot"]))
    else:
        _print_sentences(realiser, trees, beam, bool(options["cased"]), as_json)


def _check_options(trees_path: str | None, options: dict[str, Any]) -> None:
    given = {name for name, value in options.items() if value not in (None, ())}
    if not (options["train"] or options["load"]):
        raise InputError("There is no model.", "Give a treebank with --train, or a saved model with --load.")
    if trees_path is None and (not options["save"] or given & {"plot", "score", "cased", "beam"}):
        raise InputError("There are no trees to realise.", "Name a CoNLL-U file, or - for standard input.")
    for name, others in _CLASHES.items():
        if name in given and (clashing := given.intersection(others)):
            raise InputError(f"--{min(clashing)} does nothing beside --{name}.", "Remove one of them.")
    if [trees_path, options["load"], *options["train"]].count("-") > 1:
        raise InputError("Standard input can be read only once.", "Put one of the inputs in a file.")


def _check_outputs(trees_path: str | None, options: dict[str, Any]) -> None:
    taken = {Path(name).resolve() for name in (trees_path, options["load"], *options["train"]) if name}
    for flag in ("save", "plot"):
        if options[flag] is not None:
            path = Path(options[flag])
            if path.resolve() in taken:
                raise InputError(f"--{flag} would overwrite a file in use.", "Choose another name.", path)
            (check_figure_path if flag == "plot" else check_output)(path)
            taken.add(path.resolve())


def _train(options: dict[str, Any]) -> Realiser:
    trees = [tree for name in options["train"] for tree in read_treebank(source_of(name))]
    model = options["model"] or DEFAULT_MODEL
    with training_progress() as progress:
        try:
            return train_realiser(trees, model, tags=options["tags"], progress=progress)
        except InputError as error:
            raise InputError(error.cause, error.mend, ", ".join(options["train"])) from None


def _progress(items: Sequence[Any], unit: str) -> tqdm:
    return tqdm(items, unit=unit, leave=False, delay=1, mininterval=0.5, disable=None)


def _print_sentences(realiser: Realiser, trees: list[Tree], beam: int, cased: bool, as_json: bool) -> None:
    casing = Casing.learn(tree.text for tree in trees) if cased else None
    for tree in (bar := _progress(trees, "tree")):
        found = realiser.realise(tree, beam=beam)
        text = found.text
        if casing:
            words = casing.uncapitalise(tree.words)
            text = casing.show([words[index] for index in found.order])
        if as_json:
            record: dict[str, Any] = {"text": text, "id": tree.id, "words": found.words}
            record |= {"token_ids": [tree.tokens[index].id for index in found.order]}
            record |= {"score": found.score, "optimal": found.optimal}
            # Some readers of lines take an unprintable character for a line break.
            text = json.dumps(record, ensure_ascii=not (text + tree.id).isprintable())
        if sys.stdout.isatty():
            bar.clear()
        if not (beam or found.optimal):
            message = "a word has too many dependents for the exact search, so a beam ordered them."
            click.echo(f"Warning: line {tree.line}: {message}", err=True)
        click.echo(text, color=True)  # Without `color`, click would strip escape codes from the user's words.


def _describe_scores(realiser: Realiser, scores: Sequence[Scores]) -> Iterator[str]:
    return (json.dumps({"model": realiser.model, "tags": realiser.tags, **asdict(each)}) for each in scores)


def _format_scores(scores: Sequence[Scores]) -> Iterator[str]:
    yield f"{'Beam':<7}{'BLEU':>6}{'chrF':>7}{'WER':>7}{'Exact match':>13}{'Proved':>8}{'Seconds':>9}"
    for each in scores:
        measures = f"{each.bleu:>6.1f}{each.chrf:>7.1f}{each.wer:>7.1f}{each.exact_match:>13.1f}"
        yield f"{each.beam or 'exact':<7}{measures}{each.optimal:>8,}{each.seconds:>9.2f}"
    yield f"{scores[0].sentences:,} trees. BLEU signature: {scores[0].signature}"
