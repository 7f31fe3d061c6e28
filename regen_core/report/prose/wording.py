"""How figures, lists and warnings are written, so that every format writes them alike."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from regen_core import english

#: A results document, or one of the records in it.
Results = Mapping[str, Any]

UNDEFINED = "–"
SMALLEST_P = 1e-300
MARKS = {
    "simulated": "Simulated judgements",
    "published": "Published counts of Horvat and Byrne (2014)",
    "stopping_ignored": "Tests do not allow for optional stopping",
    "running": "Study still running",
    "paused": "Study paused",
    "draft": "Study not launched",
    "closed_early": "Study closed early",
    "extended": "Study extended after launch",
}


def whole(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:,.0f}"


def decimal(value: float | None, places: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:z.{places}f}"


def percent(share: float | None, places: int = 1) -> str:
    """Write a percentage without the sign, which belongs in the column's heading."""
    return decimal(None if share is None else 100 * share, places)


def interval(ends: Sequence[float] | None, *, scale: float = 1, places: int = 2) -> str:
    return f"[{', '.join(decimal(end * scale, places) for end in ends)}]" if ends else UNDEFINED


def percent_interval(ends: Sequence[float] | None) -> str:
    return interval(ends, scale=100, places=1)


def rank_range(ends: Sequence[int] | None) -> str:
    return "–".join(map(str, dict.fromkeys(ends))) if ends else UNDEFINED


def score_places(question: Results) -> int:
    """Return the decimal places that suit a rating's scale: two for 1 to 5, and one for 0 to 100."""
    span = question["bins"][-1][1] - question["bins"][0][0] if question["bins"] else 0
    largest = max((abs(system["mean"]) for system in question["systems"]), default=0)
    size = min(span, 2 * largest) or 1
    return 1 if size > 30 else max(2, 2 - math.floor(math.log10(size / 2)))


def score_writer(question: Results) -> Callable[[float | None], str]:
    return partial(decimal, places=score_places(question))


def cluster_noun(results: Results) -> str:
    """Name what the tests take answers to share, besides their judge."""
    return "document" if results["document_count"] else results["item_noun"]


def p_value(p: float | None, alpha: float = 0.05) -> str:
    """Write enough digits to show on which side of `alpha` it lies."""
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
    return f"{whole(number)} {noun if number == 1 else plural or english.plural(noun)}"


def listed(parts: Sequence[str], *, most: int = 0, last: str = "and") -> str:
    """Write "a, b and c", or with `most=2`, "a, b and 5 others"."""
    if most and len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most} others"]
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def marks(results: Results) -> list[str]:
    """List the warnings that must stay with a table or plot when it is copied out of its report."""
    codes = {note["code"] for note in results["notes"]} | {results["status"]}
    codes.update(code for code in ("simulated", "extended") if results[code])
    return [mark for code, mark in MARKS.items() if code in codes]


def all_notes(results: Results) -> list[str]:
    """List how the file was read, if there was one, and then how to read the results."""
    return [*(results.get("source") or {}).get("notes", []), *(note["text"] for note in results["notes"])]


def counts_only(results: Results) -> bool:
    """Tell whether the document rests on published totals, with no single judgements behind it."""
    return any(note["code"] == "published" for note in results["notes"])


def describe_sample(results: Results) -> str:
    sample, questions = results["sample"], results["questions"]
    parts = [counted(sample["judgements"], "judgement")]
    if len(questions) > 1 and sample["judgements"]:  # A study's progress counts a whole screen as one.
        each = {question["judgements"] for question in questions}
        parts.append(f"({whole(each.pop())} for each question)" if len(each) == 1 else "(over all questions)")
    for word, count, noun in (
        ("by", sample["judge_count"], "judge"),
        ("on", sample["item_count"], results["item_noun"]),
        ("in" if sample["item_count"] else "on", sample["document_count"], "document"),
    ):
        parts += [f"{word} {counted(count, noun)}"] if count else []
    if ordered := results.get("word_order"):
        return " ".join(parts) + f", beside {counted(len(ordered['systems']), 'system')}" * bool(
            ordered["systems"]
        )
    systems = {system["name"] for question in questions for system in question["systems"]}
    asked = f" on {counted(len(questions), 'question')}" if len(questions) > 1 else ""
    return f"{' '.join(parts)}, comparing {counted(len(systems), 'system')}{asked}"
