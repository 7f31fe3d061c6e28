"""Balanced orders for the outputs on a screen.

An order is a string of digits that gives, for each place on the screen, an index into the lineup.
"""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

T = TypeVar("T")


@cache
def screen_orders(size: int) -> tuple[str, ...]:
    """Return the rows of a Williams square (Williams, 1949), doubled for an odd size.

    Over the rows, each output stands in each place, and straight after each other output, equally often.
    """
    first = [(at + 1) // 2 if at % 2 else -at // 2 for at in range(size)]
    rows = ["".join(str((each + shift) % size) for each in first) for shift in range(size)]
    if size % 2 and size > 1:
        rows += [row[::-1] for row in rows]
    return tuple(rows or [""])


def arrange(things: Sequence[T], order: str) -> list[T]:
    """Put things from the order of the lineup into that of the screen."""
    return [things[int(index)] for index in order]
