"""`regen order`"""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

from evaluation.cli.lm import open_model, source_of, tokenised_option
from regen_core.errors import InputError
from regen_core.ordering import (
    DEFAULT_BEAM,
    DEFAULT_NEURAL_BUDGET,
    DEFAULT_NEURAL_MODEL,
    DEFAULT_TIME_LIMIT,
    SOLVERS,
    Bag,
    Candidate,
    Ordering,
    Search,
    check_neural,
    load_neural_model,
    order_bags,
    read_bags,
)
from regen_core.text.files import iter_bytes, name_of
from regen_core.text.tokenise import split_spaces

if TYPE_CHECKING:
    from regen_core.lm import LanguageModel

RERANKED = 100

model_option = click.option(
    "--lm", "model_path", metavar="MODEL", required=True, help="An ARPA language model."
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(0, 1024),
    default=1,
    is_flag=False,
    flag_value=0,
    metavar="[N]",
    help="Work in N processes; with 0 or no number, one for each core.",
)
time_limit_option = click.option(
    "--time-limit", type=float, default=DEFAULT_TIME_LIMIT, show_default=True, help="Seconds for each bag."
)
neural_option = click.option(
    "--neural",
    is_flag=False,
    flag_value=DEFAULT_NEURAL_MODEL,
    metavar="[MODEL]",
    help=f"Add a causal language model, by hub name or folder; with no name, {DEFAULT_NEURAL_MODEL}.",
)
budget_option = click.option(
    "--neural-budget",
    type=int,
    default=DEFAULT_NEURAL_BUDGET,
    show_default=True,
    metavar="N",
    help="Tokens that the neural model reads for each word of a bag.",
)


@click.command("order")
@click.argument("bags_path", metavar="BAGS")
@model_option
@click.option("--solver", type=click.Choice(list(SOLVERS)), default="exact", show_default=True)
@tokenised_option
@time_limit_option
@neural_option
@budget_option
@click.option("--nbest", type=int, metavar="K", help="List the K most probable distinct sentences.")
@click.option("--rerank", "second_path", metavar="MODEL", help=f"Rerank the K best ({RERANKED} by default).")
@click.option("--rerank-weight", type=click.FloatRange(0, 1), default=1.0, help="The second model's share.")
@click.option("--phrase", "phrases", multiple=True, help="Words to keep together, in bags that have them.")
@click.option("--first", default="", metavar="WORD", help="The first word, in bags that have it.")
@click.option("--last", default="", metavar="WORD", help="The last word, in bags that have it.")
@click.option("--beam", type=int, default=DEFAULT_BEAM, show_default=True, help="K for the nearest solver.")
@jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each bag.")
def command(
    bags_path: str, model_path: str, nbest: int | None, second_path: str | None, **options: Any
) -> None:
    """Put each line of BAGS (- for standard input) in its most probable order."""
    search = Search(
        solver=options["solver"],
        time_limit=options["time_limit"],
        nbest=nbest if nbest is not None else RERANKED if second_path else 1,
        beam=options["beam"],
        tokenised=options["tokenised"],
        neural_budget=options["neural_budget"],
        rerank_weight=options["rerank_weight"],
    )
    if options["neural"] is not None:
        if second_path:
            raise InputError("--neural and --rerank would each choose the order.", "Give one of them.")
        check_neural()
    source = source_of(bags_path)
    if bags_path != "-" and not os.path.exists(bags_path):  # noqa: PTH110 - Path raises on a long name
        next(iter_bytes(source), None)  # A mistyped name should not wait for a large model to load.
    model, second = open_model(model_path), open_model(second_path) if second_path else None
    name, bags = name_of(source), read_bags(source, model, tokenised=search.tokenised)
    _constrain(bags, model, search, options["phrases"], options["first"], options["last"])
    for number, bag in enumerate(bags, 1):
        with at_line(name, number):
            search.pose(bag, model)
    _warn_of_unknown_words(bags, model, search)
    neural = None if options["neural"] is None else load_neural_model(options["neural"])
    search = replace(search, neural=neural, rerank=second)
    orderings, unproved = order_bags(bags, model, search, jobs=options["jobs"]), 0
    with tqdm(bags, unit="bag", leave=False, delay=0 if options["jobs"] != 1 else 1, mininterval=0.5) as bar:
        for number, bag in enumerate(bar, 1):
            with at_line(name, number):
                ordering = next(orderings)
            unproved += not ordering.optimal and not (second and _has_proved_best(ordering))
            _print(bar, number, bag, ordering, nbest is not None, options["as_json"])
    next(orderings, None)  # Lets the workers finish.
    if unproved and not neural and SOLVERS[search.solver].proves:
        click.echo(
            f"Warning: {unproved:,} of {len(bags):,} orders are not proved. Raise --time-limit.", err=True
        )


def _has_proved_best(ordering: Ordering) -> bool:
    """Say whether the first model's best order is proved, wherever reranking has put it."""
    return ordering.bound == max(candidate.log10prob for candidate in ordering.nbest)


@contextmanager
def at_line(name: str, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.file:
            raise
        raise InputError(error.cause, error.mend, name, number) from None


def _constrain(
    bags: list[Bag], model: "LanguageModel", search: Search, phrases: Sequence[str], first: str, last: str
) -> None:
    split = split_spaces if search.tokenised else model.tokenise
    constraints = [("phrase", phrase) for phrase in phrases] + [("first", first), ("last", last)]
    for flag, text in constraints:
        if not (words := split(text)):
            continue
        held = [bag.holds(words) for bag in bags]
        if not any(held):
            raise InputError(f"No bag has {text!r}, which --{flag} names.", "Check its spelling.")
        if not all(held):
            click.echo(f"--{flag} {text!r} applies to {sum(held):,} of {len(bags):,} bags.", err=True)
        for index in compress(range(len(bags)), held):
            bag = bags[index]
            bags[index] = bag.with_phrase(words) if flag == "phrase" else bag.with_ends(**{flag: words})


def _warn_of_unknown_words(bags: list[Bag], model: "LanguageModel", search: Search) -> None:
    words = Counter(word for bag in bags for word in bag.words)
    unknown = sum(n for word, n in words.items() if model.key(word, tokenised=search.tokenised) not in model)
    if 2 * unknown > words.total():
        message = f"The model does not know {unknown:,} of the {words.total():,} words."
        click.echo(f"Warning: {message} Check its language and --tokenised.", err=True)


def _print(bar: Any, number: int, bag: Bag, ordering: Ordering, listed: bool, as_json: bool) -> None:
    if as_json:
        text = json.dumps(_describe(bag, ordering, listed), ensure_ascii=not _is_safe(bag))
    elif listed:
        text = "\n".join(f"{number}\t{c.log10prob:.4f}\t{bag.show(c.words)}" for c in ordering.nbest)
    else:
        text = bag.show(ordering.words)
    if sys.stdout.isatty():
        bar.clear()
    if ordering.note:
        click.echo(f"Warning: line {number}: {ordering.note}", err=True)
    click.echo(text, color=True)  # Without `color`, click would strip escape codes from the user's words.


def _is_safe(bag: Bag) -> bool:
    """Say whether the words can go unescaped without some reader of lines taking one for a line break."""
    return all(word.isprintable() for word in bag.words)


def _describe(bag: Bag, ordering: Ordering, listed: bool) -> dict[str, Any]:
    record = _describe_candidate(bag, ordering.nbest[0]) | {
        "optimal": ordering.optimal,
        "seconds": ordering.seconds,
        "bound": ordering.bound,
        "gap": ordering.gap,
        "words": ordering.words,
    }
    if ordering.note:
        record["note"] = ordering.note
    if listed:
        record["nbest"] = [_describe_candidate(bag, candidate) for candidate in ordering.nbest]
    return record


def _describe_candidate(bag: Bag, candidate: Candidate) -> dict[str, Any]:
    record = {"text": bag.show(candidate.words), "log10prob": candidate.log10prob}
    if candidate.rerank_log10prob is not None:
        record["rerank_log10prob"] = candidate.rerank_log10prob
    if candidate.neural_log10prob is not None:
        record["neural_log10prob"] = candidate.neural_log10prob
    return record
