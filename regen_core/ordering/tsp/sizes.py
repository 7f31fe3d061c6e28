"""How large the graphs are, worked out without building them."""

from math import perm

from regen_core.errors import InputError

__all__ = ["count_paper_nodes", "count_vertices"]


def context_width(words: int, order: int) -> int:
    """Count a vertex's symbols. A bag shorter than the model's history needs no more than its own."""
    return min(order - 1, words + 1)


def count_vertices(words: int, order: int) -> int:
    """Return the vertices of our graph: the tuples of distinct symbols that can occur in some sentence.

    Those are tuples of words alone, those that start with `<s>` or end with `</s>`, and those that hold
    `</s> <s>` side by side.
    """
    width = context_width(words, order)
    across = (width - 1) * perm(words, width - 2) if width > 1 else 0
    return perm(words, width) + 2 * perm(words, width - 1) + across


def count_paper_nodes(words: int, order: int) -> int:
    """Return the paper's Table 2: every tuple of symbols, doubled by each of the reductions that it needs."""
    return (words + 2) ** (order - 1) * (2 if order == 2 else 4)


def check_graph_size(words: int, order: int, limit: int) -> None:
    vertices = count_vertices(words, order)
    if vertices > limit:
        most = max(n for n in range(words) if count_vertices(n, order) <= limit)
        raise InputError(
            f"The graph for {words} words and a {order}-gram model is too large: it has "
            f"{vertices:,} vertices, and the limit is {limit:,}, which is {most} words.",
            "Use the exact solver, a shorter bag or a model of a lower order.",
        )
