"""A worked example: the counts that Horvat and Byrne (2014) published as their Table 5."""

from collections.abc import Iterator
from typing import Any

from regen_core import __version__
from regen_core.stats import Design, Judgement, Judgements, analyse

__all__ = ["published_results"]

SYSTEMS = ["2g", "3g", "4g"]
#: System A, system B, and the judgements for A, for neither and for B.
TABLE_5 = [("2g", "3g", 124, 142, 234), ("2g", "4g", 102, 124, 274), ("3g", "4g", 92, 201, 207)]
NOTE = (
    "These are the totals in Table 5 of “A Graph-Based Approach to String Regeneration”, not judgements "
    "collected here. The paper does not say who gave which answer on which sentence, and totals alone allow "
    "no clustered test, interval, verdict or measure of agreement."
)


def published_results() -> dict[str, Any]:
    """Return a results document with all that follows from the totals, and null for all that does not."""
    results = analyse(Judgements.from_rows(_tally_marks()), Design(systems=SYSTEMS))
    for pair in results["pairs"]:
        pair |= {"identical": None, "test": None, "verdict": "counts_only", "panel_verdict": "counts_only"}
    for system in results["ranking"]["systems"]:
        system["rank_range"] = None
    return results | {
        "agreement": dict.fromkeys(results["agreement"]),
        "side_bias": None,
        "length_bias": None,
        "formatting_bias": None,
        "judges": [],
        "by_length": [],
        "notes": [{"code": "published", "text": NOTE}],
        "signature": f"regen:{__version__}|data:horvat-byrne-2014-table-5|test:sign",
    }


def _tally_marks() -> Iterator[Judgement]:
    """Yield the totals as nameless rows, for the code that counts a study's answers to count."""
    for a, b, *counts in TABLE_5:
        for choice, count in zip(("1", "tie", "2"), counts, strict=True):
            yield from [Judgement("", "", a, b, choice)] * count
