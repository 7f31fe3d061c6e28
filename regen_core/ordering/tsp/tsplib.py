"""TSPLIB problem files, and the tour files of Concorde and LKH."""

import re
from collections.abc import Iterator

from regen_core.errors import InputError
from regen_core.ordering.tsp.reductions import Instance

_NODE = re.compile(r"[0-9]{1,9}")


def format_problem(instance: Instance, *, shift: int = 0) -> Iterator[str]:
    """Yield a full matrix, a row at a time. Adding `shift` to every weight changes no tour's rank."""
    yield (
        f"NAME: bag\nTYPE: {'TSP' if instance.symmetric else 'ATSP'}\nDIMENSION: {instance.nodes}\n"
        "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
    )
    blank = [str(instance.forbidden + shift)] * instance.nodes
    for node, edges in enumerate(instance.rows):
        row = blank.copy()
        if instance.symmetric:
            row[node] = "0"
        for other, weight in edges.items():
            row[other] = str(weight + shift)
        yield " ".join(row) + "\n"
    yield "EOF\n"


def read_tour(text: str, name: str) -> list[int]:
    """Return the nodes of a tour, from 0.

    Concorde writes the number of nodes and then the nodes, from 0. TSPLIB's own form, which LKH writes,
    has them from 1 between TOUR_SECTION and -1.
    """
    _, is_tsplib, body = text.upper().partition("TOUR_SECTION")
    fields = re.split(r"\s(?:-1|EOF)\b", body)[0].split() if is_tsplib else text.split()
    mend = "Give the file that Concorde writes with -o, or a TSPLIB .tour file."
    for field in fields:
        if not _NODE.fullmatch(field):
            line = next(
                n for n, line in enumerate(text.upper().split("\n"), 1) if field.upper() in line.split()
            )
            raise InputError(f"{field[:40]!r} is not the number of a node.", mend, name, line)
    numbers = list(map(int, fields))
    tour = [number - 1 for number in numbers] if is_tsplib else numbers[1:]
    if not tour or sorted(tour) != list(range(len(tour))) or not (is_tsplib or numbers[0] == len(tour)):
        raise InputError("The tour does not visit every node exactly once.", mend, name)
    return tour
