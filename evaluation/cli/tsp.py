"""`regen tsp`"""

import json
from pathlib import Path

import click

from evaluation.cli.lm import open_model, source_of, tokenised_option
from evaluation.cli.order import at_line, model_option
from regen_core.errors import InputError
from regen_core.ordering import read_bags
from regen_core.ordering.tsp.sizes import count_paper_nodes, count_vertices
from regen_core.text.files import name_of

_TABLE_2_LENGTHS = (5, 10, 15, 20)


@click.group("tsp")
def command() -> None:
    """Horvat and Byrne's graphs, for a TSP solver that you run yourself."""


@command.command(short_help="Write a TSPLIB file for each bag of words.")
@click.argument("bags_path", metavar="BAGS")
@model_option
@click.option(
    "--output", "-o", metavar="FOLDER", required=True, help="Where to write 1.tsp, 2.tsp and so on."
)
@click.option(
    "--reduction",
    type=click.Choice(["paper", "noon-bean"]),
    default="paper",
    help="To an asymmetric TSP: Dimitrijević and Šarić's (the default), or one of half its size.",
)
@click.option("--asymmetric", is_flag=True, help="Stop at the asymmetric TSP, and write .atsp files.")
@tokenised_option
def export(
    bags_path: str, model_path: str, output: str, reduction: str, asymmetric: bool, tokenised: bool
) -> None:
    """Write a TSPLIB file for each line of BAGS, named by its line number. A lone word needs none."""
    from regen_core.ordering.tsp.export import check_export, export_tsplib

    source, model = source_of(bags_path), open_model(model_path)
    bags = {}
    for number, bag in enumerate(read_bags(source, model, tokenised=tokenised), 1):
        with at_line(name_of(source), number):
            if len(bag.units()) > 1:
                check_export(bag, model, tokenised=tokenised)
                bags[number] = bag
    try:
        Path(output).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder cannot be made: {error.strerror}.", "Choose another.", output) from None
    for number, bag in bags.items():
        path = Path(output, f"{number}.{'atsp' if asymmetric else 'tsp'}")
        nodes = export_tsplib(
            bag, model, path, reduction=reduction, symmetric=not asymmetric, tokenised=tokenised
        )
        click.echo(f"{path}\t{nodes} nodes")


@command.command()
@click.argument("bags_path", metavar="BAGS")
@model_option
@click.option("--tours", metavar="FOLDER", required=True, help="Holds 1.sol or 1.tour, and so on.")
@tokenised_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each bag.")
def read(bags_path: str, model_path: str, tours: str, tokenised: bool, as_json: bool) -> None:
    """Turn the tours of exported graphs back into sentences."""
    from regen_core.ordering.tsp.export import read_sentence

    source, model = source_of(bags_path), open_model(model_path)
    for number, bag in enumerate(read_bags(source, model, tokenised=tokenised), 1):
        path = Path(tours, f"{number}.tour")
        with at_line(name_of(source), number):
            tour = path if path.exists() else path.with_suffix(".sol")
            if len(units := bag.units()) > 1:
                words = read_sentence(tour, bag, model, tokenised=tokenised).words
            else:
                words = [word for unit in units for word in unit]
        record = {"text": bag.show(words), "log10prob": model.score(words, tokenised=tokenised)}
        click.echo(json.dumps(record) if as_json else record["text"])


@command.command(short_help="Compare our graphs' sizes with the paper's Table 2.")
@click.argument("lengths", metavar="[WORDS]...", type=click.IntRange(2, 400), nargs=-1)
def sizes(lengths: tuple[int, ...]) -> None:
    """Print the paper's Table 2, the nodes after its reductions, beside ours."""
    lengths = lengths or _TABLE_2_LENGTHS
    click.echo(f"{'Nodes for this many words':<34}" + "".join(f"{words:>12}" for words in lengths))
    for order in (2, 3, 4):
        vertices = [count_vertices(words, order) for words in lengths]
        rows = {
            "the paper's Table 2": [count_paper_nodes(words, order) for words in lengths],
            "ours, same reductions": [count * (2 if order == 2 else 4) for count in vertices],
            "ours, Noon and Bean's": [count * 2 for count in vertices],
            "ours, not reduced": vertices,
        }
        for name, counts in rows.items():
            click.echo(f"{order}-gram  {name:<26}" + "".join(f"{count:>12,}" for count in counts))
