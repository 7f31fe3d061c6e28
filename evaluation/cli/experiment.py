"""`regen experiment`"""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from evaluation.cli.experiment_text import format_paper, format_solvers, title_solvers
from evaluation.cli.lm import open_model, tokenised_option, training_progress
from evaluation.cli.order import budget_option, jobs_option, neural_option, time_limit_option
from regen_core.errors import InputError
from regen_core.lm import LanguageModel, read_header, train_models
from regen_core.ordering import MAX_WORDS, SOLVERS, Search, check_solver, load_neural_model
from regen_core.ordering.comparison import COMPARED_WORDS, Summary, solver_systems, summarise_solvers
from regen_core.ordering.experiment import ORDERS, Outcome, choose_examples, paper_systems, run_systems
from regen_core.ordering.plot import check_plot, plot_solvers
from regen_core.ordering.systems import LONG_WORDS, System
from regen_core.saving import replacing
from regen_core.text.casing import Casing
from regen_core.text.files import read_lines
from regen_core.text.tokenise import split_spaces

Show = Callable[[Sequence[str]], str]
Outcomes = Mapping[str, Outcome]

_PROVING = [name for name, solver in SOLVERS.items() if solver.proves]
_HEURISTIC = [name for name, solver in SOLVERS.items() if not solver.proves]


@click.command("experiment")
@click.argument("tests", metavar="TEST...", nargs=-1, required=True)
@click.option("--corpus", "corpora", multiple=True, metavar="FILE", help="Text to train the three models on.")
@click.option("--lm", "model_paths", multiple=True, metavar="MODEL", help="Or models of orders 2, 3 and 4.")
@tokenised_option
@click.option("--solver", type=click.Choice(_PROVING), default="exact", show_default=True)
@click.option(
    "--heuristic",
    type=click.Choice(_HEURISTIC),
    default="nearest",
    show_default=True,
    help=f"The solver of 4g+heur past {LONG_WORDS} words. The paper's was lkh.",
)
@time_limit_option
@neural_option
@budget_option
@click.option(
    "--solvers",
    is_flag=False,
    flag_value="all",
    metavar="[A,B]",
    help="Instead, compare solvers on the same bags: these, or all that are installed.",
)
@click.option(
    "--max-words",
    type=click.IntRange(2, MAX_WORDS),
    help=f"With --solvers: use the sentences of up to this many words; {COMPARED_WORDS} by default.",
)
@click.option("--plot", type=Path, metavar="FILE", help="With --solvers: plot score and BLEU against time.")
@click.option("--unchopped", is_flag=True, help="Add a 4-gram system that orders each sentence whole.")
@click.option("--examples", type=click.IntRange(0), default=3, show_default=True, help="For each test set.")
@click.option("--seed", type=int, default=0, show_default=True, help="Of the examples and the bootstrap.")
@click.option(
    "--output", "-o", metavar="FOLDER", help="Write each system's sentences here, ready for a study."
)
@jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(
    tests: tuple[str, ...], corpora: tuple[str, ...], model_paths: tuple[str, ...], **options: Any
) -> None:
    """Repeat Horvat and Byrne's experiment on files of test sentences, or compare the solvers on them."""
    _check_options(corpora, model_paths, options)
    solvers, orders = _choose_solvers(options["solvers"]), (4,) if options["solvers"] else ORDERS
    texts = {name: _read_test(name) for name in tests}
    folders = _make_folders(options["output"], tests) if options["output"] else {}
    neural = None if options["neural"] is None else load_neural_model(options["neural"])
    shared = ("time_limit", "tokenised", *(["neural_budget"] if neural else []))
    keys = shared if options["solvers"] else ("solver", "heuristic", *shared, "unchopped")
    settings = {key: options[key] for key in keys}
    with _open_models(corpora, model_paths, orders, options["tokenised"]) as models:
        if options["solvers"]:
            systems, run = (
                solver_systems(System(models[max(models)], neural=neural, **settings), solvers),
                _compare,
            )
        else:
            systems, run = paper_systems(models, neural=neural, **settings), _repeat_paper
        reports = [run(name, lines, systems, folders.get(name), options) for name, lines in texts.items()]
    document = {"settings": settings | ({"neural": neural.name} if neural else {}), "tests": reports}
    text = (format_solvers if options["solvers"] else format_paper)(reports)
    click.echo(json.dumps(document) if options["as_json"] else "\n".join(text))
    if options["plot"]:
        plot_solvers(
            {title_solvers(r): [Summary(**row) for row in r["systems"]] for r in reports}, options["plot"]
        )


def _check_options(corpora: Sequence[str], model_paths: Sequence[str], options: Mapping[str, Any]) -> None:
    if bool(corpora) == bool(model_paths):
        times = "once" if options["solvers"] else "three times"
        raise InputError("The experiment needs models.", f"Give either --corpus, or --lm {times}.")
    for solver in (options["solver"], options["heuristic"]):
        Search(solver=solver, time_limit=options["time_limit"], neural_budget=options["neural_budget"])
    if not options["solvers"] and (options["plot"] or options["max_words"]):
        raise InputError("--plot and --max-words are for the comparison of solvers.", "Add --solvers.")
    if options["plot"]:
        check_plot(options["plot"])


def _choose_solvers(names: str | None) -> list[str]:
    solvers = [] if names in (None, "all") else (names or "").lower().replace(",", " ").split()
    for name in solvers:
        check_solver(name)
    return solvers


def _read_test(name: str) -> list[str]:
    lines = read_lines(name)
    if not any(map(str.strip, lines)):
        raise InputError("The test set is empty.", "Give one sentence on each line.", name)
    return lines


def _make_folders(output: str, tests: Sequence[str]) -> dict[str, Path]:
    folders = {name: Path(output, Path(name).name) if len(tests) > 1 else Path(output) for name in tests}
    if len(set(folders.values())) < len(folders):
        raise InputError(
            "Two test sets have the same file name.", "Rename one, so that their outputs differ."
        )
    for folder in folders.values():
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"The folder cannot be made: {error.strerror}.", "Choose another.", folder
            ) from None
    return folders


@contextmanager
def _open_models(
    corpora: Sequence[str], paths: Sequence[str], orders: Sequence[int], tokenised: bool
) -> Iterator[dict[int, LanguageModel]]:
    """Train models of these orders, or load as many. Where one is needed, the highest given is used."""
    with tempfile.TemporaryDirectory(prefix="regen-") as folder:
        if corpora:
            outputs = {order: f"{folder}/{order}g.arpa" for order in orders}
            with training_progress() as progress:
                reports = train_models(corpora, outputs, tokenised=tokenised, progress=progress)
            for warning in reports[4].warnings:
                click.echo(f"Warning: {warning}", err=True)
            paths = list(outputs.values())
        elif len(orders) == 1:
            paths = [max(paths, key=lambda path: read_header(path).order)]
        elif sorted(read_header(path).order for path in paths) != list(orders):
            raise InputError("The experiment needs three models.", "Give one each of orders 2, 3 and 4.")
        yield {model.order: model for model in map(open_model, paths)}


def _split(lines: list[str], model: LanguageModel, tokenised: bool) -> tuple[list[list[str]], Show]:
    """Return each line's words, and the function that writes words in the style of the lines."""
    if tokenised:
        return list(map(split_spaces, lines)), " ".join
    casing = Casing.learn(lines)
    return [casing.uncapitalise(model.tokenise(line)) for line in lines], casing.show


def _run(name: str, sentences: Mapping[int, list[str]], systems: Mapping[str, System], jobs: int) -> Outcomes:
    """Run the systems on some sentences of a file, which are keyed by line number."""
    with tqdm(desc=name, unit="piece", leave=False, delay=1, mininterval=0.5) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        try:
            return run_systems(systems, list(sentences.values()), jobs=jobs, progress=progress)
        except InputError as error:
            line = error.line if error.file or not error.line else list(sentences)[error.line - 1]
            raise InputError(error.cause, error.mend, error.file or name, line) from None


def _write(folder: Path | None, texts: Mapping[str, Iterable[str]]) -> None:
    if not folder:
        return
    for name, shown in texts.items():
        with replacing(folder / f"{name}.txt") as file:
            file.write("".join(f"{text}\n" for text in shown).encode())


def _show(outcomes: Outcomes, show: Show) -> dict[str, list[str]]:
    return {name: [show(output.words) for output in outcome.outputs] for name, outcome in outcomes.items()}


def _test_differences(outcomes: Outcomes, sentences: Iterable[list[str]], seed: int) -> list[dict[str, Any]]:
    from regen_core.ordering.bootstrap import bootstrap_differences  # SciPy is slow to import.

    references = list(map(" ".join, sentences))
    return list(map(asdict, bootstrap_differences(_show(outcomes, " ".join), references, seed=seed)))


def _compare(
    name: str,
    lines: list[str],
    systems: Mapping[str, System],
    folder: Path | None,
    options: Mapping[str, Any],
) -> dict[str, Any]:
    sentences, show = _split(lines, systems["exact"].model, options["tokenised"])
    most = options["max_words"] or COMPARED_WORDS
    bags = {line: words for line, words in enumerate(sentences, 1) if 2 <= len(words) <= most}
    if not bags:
        raise InputError(f"No sentence has 2 to {most} words.", "Raise --max-words.", name)
    outcomes = _run(name, bags, systems, options["jobs"])
    _write(folder, _show(outcomes, show) | {"reference": list(map(show, bags.values()))})
    return {
        "file": name,
        "bags": len(bags),
        "max_words": most,
        "signature": outcomes["exact"].bleu.signature,
        "systems": list(map(asdict, summarise_solvers(outcomes))),
        "differences": _test_differences(outcomes, bags.values(), options["seed"]),
    }


def _repeat_paper(
    name: str,
    lines: list[str],
    systems: Mapping[str, System],
    folder: Path | None,
    options: Mapping[str, Any],
) -> dict[str, Any]:
    sentences, show = _split(lines, systems["4g"].model, options["tokenised"])
    outcomes = _run(name, dict(enumerate(sentences, 1)), systems, options["jobs"])
    texts = _show(outcomes, show)
    _write(folder, texts)
    examples = [
        {
            "line": index + 1,
            "reference": show(sentences[index]),
            "outputs": [
                {"system": system, "text": texts[system][index], "bleu": outcome.bleu.sentences[index]}
                for system, outcome in outcomes.items()
            ],
        }
        for index in choose_examples(sentences, outcomes, options["examples"], seed=options["seed"])
    ]
    return {
        "file": name,
        "sentences": len(lines),
        "systems": [_describe(system, systems[system], outcome) for system, outcome in outcomes.items()],
        "differences": _test_differences(outcomes, sentences, options["seed"]),
        "examples": examples,
    }


def _describe(name: str, system: System, outcome: Outcome) -> dict[str, Any]:
    return {
        "name": name,
        "solver": "+".join(
            filter(None, [system.solver, system.long_solver, "neural" if system.neural else None])
        ),
        "bleu": outcome.bleu.bleu,
        "signature": outcome.bleu.signature,
        "seconds": sum(output.seconds for output in outcome.outputs),
        **{key: getattr(outcome, key) for key in ("pieces", "kept", "long", "proved", "noted")},
    }
