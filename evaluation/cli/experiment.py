"""`regen experiment`"""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from evaluation.cli.lm import open_model, tokenised_option, training_progress
from evaluation.cli.order import jobs_option, time_limit_option
from regen_core.errors import InputError
from regen_core.lm import LanguageModel, read_header, train_models
from regen_core.ordering import SOLVERS, Search
from regen_core.ordering.experiment import ORDERS, Outcome, choose_examples, paper_systems, run_systems
from regen_core.ordering.systems import LONG_WORDS, System
from regen_core.text.casing import Casing
from regen_core.text.chop import MAX_PIECE, SHORT_PIECE
from regen_core.text.files import read_lines
from regen_core.text.tokenise import split_spaces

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
@click.option("--unchopped", is_flag=True, help="Add a 4-gram system that orders each sentence whole.")
@click.option("--examples", type=click.IntRange(0), default=3, show_default=True, help="For each test set.")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the examples.")
@click.option(
    "--output", "-o", metavar="FOLDER", help="Write each system's sentences here, ready for a study."
)
@jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(
    tests: tuple[str, ...], corpora: tuple[str, ...], model_paths: tuple[str, ...], **options: Any
) -> None:
    """Repeat Horvat and Byrne's experiment on files of test sentences: their Table 3 and Figure 3."""
    if bool(corpora) == bool(model_paths):
        raise InputError("The experiment needs models.", "Give either --corpus, or --lm three times.")
    for solver in (options["solver"], options["heuristic"]):
        Search(solver=solver, time_limit=options["time_limit"])
    texts = {name: _read_test(name) for name in tests}
    folders = _make_folders(options["output"], tests) if options["output"] else {}
    settings = {key: options[key] for key in ("solver", "heuristic", "time_limit", "tokenised", "unchopped")}
    with _open_models(corpora, model_paths, options["tokenised"]) as models:
        systems = paper_systems(models, **settings)
        reports = [_run(name, lines, systems, folders.get(name), options) for name, lines in texts.items()]
    document = {"settings": settings, "tests": reports}
    click.echo(json.dumps(document) if options["as_json"] else "\n".join(_format(reports)))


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
    corpora: Sequence[str], paths: Sequence[str], tokenised: bool
) -> Iterator[dict[int, LanguageModel]]:
    with tempfile.TemporaryDirectory(prefix="regen-") as folder:
        if corpora:
            outputs = {order: f"{folder}/{order}g.arpa" for order in ORDERS}
            with training_progress() as progress:
                reports = train_models(corpora, outputs, tokenised=tokenised, progress=progress)
            for warning in reports[4].warnings:
                click.echo(f"Warning: {warning}", err=True)
            paths = list(outputs.values())
        elif sorted(read_header(path).order for path in paths) != list(ORDERS):
            raise InputError("The experiment needs three models.", "Give one each of orders 2, 3 and 4.")
        yield {model.order: model for model in map(open_model, paths)}


def _run(
    name: str,
    lines: list[str],
    systems: Mapping[str, System],
    folder: Path | None,
    options: Mapping[str, Any],
) -> dict[str, Any]:
    casing = None if options["tokenised"] else Casing.learn(lines)
    model, show = systems["4g"].model, casing.show if casing else " ".join
    sentences = [
        casing.uncapitalise(model.tokenise(line)) if casing else split_spaces(line) for line in lines
    ]
    with tqdm(desc=name, unit="piece", leave=False, delay=1, mininterval=0.5) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        try:
            outcomes = run_systems(systems, sentences, jobs=options["jobs"], progress=progress)
        except InputError as error:
            raise InputError(error.cause, error.mend, error.file or name, error.line) from None
    texts = {
        system: [show(output.words) for output in outcome.outputs] for system, outcome in outcomes.items()
    }
    if folder:
        for system, shown in texts.items():
            (folder / f"{system}.txt").write_text("".join(f"{text}\n" for text in shown), encoding="utf-8")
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
    described = [_describe(system, systems[system], outcome) for system, outcome in outcomes.items()]
    return {"file": name, "sentences": len(lines), "systems": described, "examples": examples}


def _describe(name: str, system: System, outcome: Outcome) -> dict[str, Any]:
    return {
        "name": name,
        "solver": "+".join(filter(None, [system.solver, system.long_solver])),
        "bleu": outcome.bleu.bleu,
        "signature": outcome.bleu.signature,
        "seconds": sum(output.seconds for output in outcome.outputs),
        **{key: getattr(outcome, key) for key in ("pieces", "kept", "long", "proved", "noted")},
    }


def _format(reports: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    width = max(8, *(len(Path(report["file"]).name) + 2 for report in reports))
    yield "BLEU (as the paper's Table 3)\n"
    names = "".join(f"{Path(report['file']).name:>{width}}" for report in reports)
    yield f"{'LM':<10}{'Solver':<18}{names}{'Pieces proved':>20}{'Seconds':>10}"
    for row in zip(*(report["systems"] for report in reports), strict=True):
        scores = "".join(f"{cell['bleu']:>{width}.1f}" for cell in row)
        proved = f"{sum(c['proved'] for c in row):,} of {sum(c['pieces'] - c['kept'] for c in row):,}"
        seconds = sum(cell["seconds"] for cell in row)
        yield f"{row[0]['name']:<10}{row[0]['solver']:<18}{scores}{proved:>20}{seconds:>10.1f}"
    yield ""
    for report in reports:
        yield from _format_notes(report)
    for report in filter(lambda report: report["examples"], reports):
        yield f"\nExamples from {report['file']}, with sentence BLEU (as the paper's Figure 3)"
        for example in report["examples"]:
            yield f"\n{'Line ' + str(example['line']):<17}{example['reference']}"
            yield from (f"{o['system']:<10}{o['bleu']:>5.1f}  {o['text']}" for o in example["outputs"])


def _format_notes(report: Mapping[str, Any]) -> Iterator[str]:
    first = report["systems"][0]
    yield (
        f"{report['file']}: {report['sentences']:,} sentences in {first['pieces']:,} pieces of at most "
        f"{MAX_PIECE} words; {first['long']:,} are over {LONG_WORDS}, and {first['kept']:,} of "
        f"{SHORT_PIECE} or fewer are left as they were.\n  BLEU signature: {first['signature']}"
    )
    for system in filter(lambda system: system["noted"], report["systems"]):
        yield (
            f"  {system['name']}: on {system['noted']:,} pieces the solver ran out of time or precision. "
            "Where it had no tour, the nearest-neighbour order stands in."
        )
