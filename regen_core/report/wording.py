"""How figures, lists and warnings are written, so that every format writes them alike."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

#: A results document, or one of the records in it.
Results = Mapping[str, Any]

UNDEFINED = "–"
SMALLEST_P = 1e-300
MARKS = {
    "simulated": "Simulated judgements",
    "published": "Published counts of Horvat and Byrne (2014)",
    "stopping_ignored": "Tests do not allow for optional stopping",
    "running": "Study still running",
    "closed_early": "Study closed early",
    "extended": "Study extended after launch",
}


def whole(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:,.0f}"


def decimal(value: float | None, places: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:z.{places}f}"


def percent(share: float | None, places: int = 1) -> str:
    """Without the sign, which belongs in the column's heading."""
    return decimal(None if share is None else 100 * share, places)


def interval(ends: Sequence[float] | None, *, scale: float = 1, places: int = 2) -> str:
    return f"[{', '.join(decimal(end * scale, places) for end in ends)}]" if ends else UNDEFINED


def percent_interval(ends: Sequence[float] | None) -> str:
    return interval(ends, scale=100, places=1)


def p_value(p: float | None, alpha: float = 0.05) -> str:
    """Enough digits to show on which side of `alpha` it lies."""
    if p is None:
        return UNDEFINED
    if p < SMALLEST_P:
        return f"<{SMALLEST_P:g}"
    if p < 0.001:
        mantissa, exponent = f"{p:.1e}".split("e")
        return f"{mantissa}e{int(exponent)}"
    places = next((n for n in range(3, 7) if math.isclose(p, alpha) or round(p, n) != alpha), 7)
    return f"{p:.{places}f}"


def p_clause(p: float, alpha: float = 0.05) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p, alpha)}"


def confidence(results: Results) -> str:
    return f"{100 * (1 - results['alpha']):g}%"


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{whole(number)} {noun if number == 1 else plural or noun + 's'}"


def listed(parts: Sequence[str], *, most: int = 0, last: str = "and") -> str:
    """ "a, b and c", or with `most=2`, "a, b and 5 others"."""
    if most and len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most} others"]
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def marks(results: Results) -> list[str]:
    """The warnings that must stay with a table or plot when it is copied out of its report."""
    codes = {note["code"] for note in results["notes"]} | {results["status"]}
    codes.update(code for code in ("simulated", "extended") if results[code])
    return [mark for code, mark in MARKS.items() if code in codes]


def all_notes(results: Results) -> list[str]:
    """How the file was read, if there was one, and then how to read the results."""
    return [*(results.get("source") or {}).get("notes", []), *(note["text"] for note in results["notes"])]


def counts_only(results: Results) -> bool:
    """Whether the document rests on published totals, with no single judgements behind it."""
    return any(note["code"] == "published" for note in results["notes"])


def describe_sample(results: Results) -> str:
    parts = [counted(results["judgements"], "judgement")]
    if results["judge_count"]:
        parts.append(f"by {counted(results['judge_count'], 'judge')}")
    if results["item_count"]:
        parts.append(f"on {counted(results['item_count'], 'sentence')}")
    return f"{' '.join(parts)}, comparing {counted(len(results['systems']), 'system')}"
