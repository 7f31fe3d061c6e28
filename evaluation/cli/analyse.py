"""`regen analyse`: a file of judgements -> tables, tests and a ranking."""

import sys
from pathlib import Path
from typing import Any

import click

from evaluation.cli.saving import output_option, save_output
from regen_core.errors import InputError

ROWS_SHOWN = 10


@click.command("analyse")
@click.argument("judgements", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the results document.")
@click.option(
    "--format",
    "output_format",
    default="text",
    metavar="NAME",
    help="text, json, markdown, latex, html, or a plot: bars, ranking or matrix with -svg or -pdf.",
)
@output_option
@click.option("--alpha", type=float, help="The significance level.  [default: 0.05]")
@click.option("--expected-order", metavar="A,B,...", help="Systems, worst first, as declared before judging.")
@click.option("--layout", "format", metavar="NAME", help="regen, wmt, arena, mturk, crowdflower or table.")
@click.option("--sheet", help="The sheet of a workbook.")
@click.option("--column", "columns", multiple=True, metavar="FIELD=COLUMN", help="Map a field to a column.")
@click.option("--answer", "answers", multiple=True, metavar="TEXT=1|2|tie", help="Say what an answer means.")
@click.option("--systems", nargs=2, default=None, metavar="ONE TWO", help="Names, if the sides never change.")
@click.option("--where", multiple=True, metavar="COLUMN[!]=VALUE", help="Keep only such rows.")
@click.option("--drop-system", "drop_systems", multiple=True, metavar="NAME", help="Leave out its pairs.")
@click.option("--drop-judge", "drop_judges", multiple=True, metavar="NAME", help="Exclude a judge.")
@click.option("--drop-judges-choosing", multiple=True, metavar="SYSTEM", help="Exclude whoever preferred it.")
@click.option("--split-systems", is_flag=True, help="Read WMT's x+y as two systems with one output.")
def command(
    judgements: Path,
    as_json: bool,
    output_format: str,
    output: Path,
    alpha: float | None,
    expected_order: str | None,
    **options: Any,
) -> None:
    """Turn pairwise judgements into tables, tests and a ranking.

    JUDGEMENTS is a study's export or archive, a WMT ranking file, an arena file with two system columns
    and a winner, or - for standard input. For MTurk, CrowdFlower and other tables, map the fields that are
    not recognised: judge, item, system_1, system_2, choice (or rank_1 and rank_2), text_1, text_2,
    seconds and tag.
    """
    from regen_core.report import FORMATS, render
    from regen_core.stats.importing import ImportOptions, analyse_file
    from regen_core.text.files import Upload

    output_format = "json" if as_json else output_format
    if output_format not in FORMATS:
        raise InputError(f"There is no format “{output_format}”.", f"Use one of: {', '.join(FORMATS)}.")
    options |= {
        "columns": dict(_split("--column", each, each.partition("=")) for each in options["columns"]),
        "answers": dict(_split("--answer", each, each.rpartition("=")) for each in options["answers"]),
        "systems": options["systems"] or (),
    }
    results = analyse_file(
        Upload("standard input", sys.stdin.buffer) if str(judgements) == "-" else judgements,
        ImportOptions(**options),
        alpha=alpha,
        expected_order=[name.strip() for name in expected_order.split(",")] if expected_order else (),
    )
    if "source" in results:
        _warn_of_invalid_rows(results["source"])
    kind = FORMATS[output_format]
    save_output([render(results, output_format)], output, kind.suffix, binary=kind.binary)


def _split(flag: str, value: str, parts: tuple[str, str, str]) -> tuple[str, str]:
    if not parts[1]:
        example = "choice=Answer.best" if flag == "--column" else "left=1"
        raise InputError(f"{flag} “{value}” has no equals sign.", f"Write it as in {flag} {example}.")
    return parts[0].strip(), parts[2].strip()


def _warn_of_invalid_rows(source: dict[str, Any]) -> None:
    for row in source["invalid_rows"][:ROWS_SHOWN]:
        click.echo(f"Warning: {source['name']}, line {row['line']}: {row['cause']}", err=True)
    if source["invalid"]:
        click.echo(f"Warning: invalid rows left out: {source['invalid']:,} of {source['rows']:,}.", err=True)
