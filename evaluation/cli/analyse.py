"""`regen analyse`: a file of judgements -> tables, tests and a ranking."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evaluation.cli.saving import output_option, save_output
from regen_core.errors import InputError

if TYPE_CHECKING:
    from regen_core.stats.importing import Imported, ImportOptions
    from regen_core.text.files import Source

ROWS_SHOWN = 10


@click.command("analyse")
@click.argument("judgements", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--preview", is_flag=True, help="Only show how the file is read.")
@click.option("--json", "as_json", is_flag=True, help="Print the results document.")
@click.option(
    "--format",
    "output_format",
    default="text",
    metavar="NAME",
    help="text, json, markdown, latex, html, workbook, or a plot: bars, ranking or matrix with -svg or -pdf.",
)
@output_option
@click.option("--alpha", type=float, help="The significance level.  [default: 0.05]")
@click.option("--expected-order", metavar="A,B,...", help="Systems, worst first, as declared before judging.")
@click.option("--layout", "format", metavar="NAME", help="The tool that wrote the file, or table for none.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--column", "columns", multiple=True, metavar="FIELD=COLUMN", help="Map a field to a column.")
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="TEXT=MEANING",
    help="1, 2, tie, both_bad or invalid; 1+ or 2+ for a clearer win; for a score, a number.",
)
@click.option(
    "--wide",
    multiple=True,
    metavar="FIELD=COLUMNS",
    help="Turn columns into rows: judge=ann,bob, or a pattern such as {system}_{question}.",
)
@click.option("--key", type=click.Path(path_type=Path), help="A table to join, such as each id's system.")
@click.option("--ignore", multiple=True, metavar="COLUMNS", help="Columns that have no bearing.")
@click.option("--systems", nargs=2, default=None, metavar="ONE TWO", help="Names, if the sides never change.")
@click.option("--independent", is_flag=True, help="No two rows share a judge or item that is not named.")
@click.option("--lower-is-better", is_flag=True, help="The scores are penalties.")
@click.option("--labels", is_flag=True, help="The scores are categories, in no order.")
@click.option("--where", multiple=True, metavar="COLUMN[!]=VALUE", help="Keep only such rows.")
@click.option("--repeats", metavar="all|first|last", help="Which of a judge's repeated answers to keep.")
@click.option("--first-judge", is_flag=True, help="Keep only the earliest judge of each comparison.")
@click.option("--names", metavar="merge|exact", help="Whether names that differ only in case are one.")
@click.option("--drop-system", "drop_systems", multiple=True, metavar="NAME", help="Leave out its pairs.")
@click.option("--drop-judge", "drop_judges", multiple=True, metavar="NAME", help="Exclude a judge.")
@click.option("--model-judge", "model_judges", multiple=True, metavar="NAME", help="A judge that is a model.")
@click.option("--drop-judges-choosing", multiple=True, metavar="SYSTEM", help="Exclude whoever preferred it.")
@click.option(
    "--split-systems/--no-split-systems",
    default=None,
    help="Read x+y as two systems with one output.  [default: in WMT's and Appraise's files]",
)
def command(
    judgements: Path,
    preview: bool,
    as_json: bool,
    output_format: str,
    output: Path,
    alpha: float | None,
    expected_order: str | None,
    **given: Any,
) -> None:
    """Turn choices, scores or ranks into tables, tests and a ranking.

    JUDGEMENTS is a study's export or archive, another tool's export, any table, or - for standard input.
    Where a file can be read in more than one way, the command asks, and lists the options that answer.

    The fields to map are judge, item, question, document and turn, with system_1, system_2 and choice for
    pairs, or system and score or rank.
    """
    from regen_core.report import FORMATS, render
    from regen_core.stats.importing import ImportOptions, analyse_file
    from regen_core.stats.importing.archive import is_archive
    from regen_core.stats.importing.reading import analyse_imported
    from regen_core.text.files import Upload

    output_format = "json" if as_json else output_format
    if output_format not in FORMATS:
        raise InputError(f"There is no format “{output_format}”.", f"Use one of: {', '.join(FORMATS)}.")
    given |= {
        "columns": dict(_split("--column", each, each.partition("=")) for each in given["columns"]),
        "answers": dict(_split("--answer", each, each.rpartition("=")) for each in given["answers"]),
        "systems": given["systems"] or (),
    }
    options = ImportOptions(**given)
    source = Upload("standard input", sys.stdin.buffer) if str(judgements) == "-" else judgements
    order = [name.strip() for name in expected_order.split(",")] if expected_order else []
    if is_archive(source):
        if preview:
            raise InputError("An archive is read exactly as it was written.", "Drop --preview.", judgements)
        results = analyse_file(source, options, alpha=alpha, expected_order=order)
    else:
        imported = _read(source, options, preview=preview)
        if preview:
            return
        results = analyse_imported(imported, alpha, order)
    kind = FORMATS[output_format]
    save_output([render(results, output_format)], output, kind.suffix, binary=kind.binary)


def _split(flag: str, value: str, parts: tuple[str, str, str]) -> tuple[str, str]:
    if not parts[1]:
        example = "choice=Answer.best" if flag == "--column" else "left=1"
        raise InputError(f"{flag} “{value}” has no equals sign.", f"Write it as in {flag} {example}.")
    return parts[0].strip(), parts[2].strip()


def _read(source: "Source", options: "ImportOptions", *, preview: bool) -> "Imported":
    """Read the file, and show how: in full for a preview or a question, and otherwise in brief."""
    from regen_core.stats.importing.account import Account
    from regen_core.stats.importing.loading import load_frame
    from regen_core.stats.importing.options import NeedsMapping
    from regen_core.stats.importing.reading import read_frame

    account, key = Account(), load_frame(options.key) if options.key else None
    try:
        imported = read_frame(load_frame(source, options), options, account, key)
    except NeedsMapping:
        click.echo(account.preview(), err=not preview)
        raise
    click.echo(account.preview() if preview else account.summary(), err=not preview)
    for row in account.invalid_rows[:ROWS_SHOWN]:
        click.echo(f"Warning: {imported.source['name']}, line {row['line']}: {row['cause']}", err=True)
    if account.invalid:
        click.echo(f"Warning: invalid answers left out: {account.invalid:,}.", err=True)
    if account.unnamed and not options.independent:
        flags = " ".join(f"--column {field}=COLUMN" for field in account.unnamed)
        mend = f"Give {flags}, or --independent if no two rows share one."
        click.echo(f"Warning: no verdict, as no {' or '.join(account.unnamed)} is named. {mend}", err=True)
    return imported
