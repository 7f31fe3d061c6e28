"""People's word orders in prose: the finding, and how they were analysed."""

from collections.abc import Callable

from regen_core.english import plural
from regen_core.report.prose.wording import (
    Results,
    cluster_noun,
    confidence,
    counted,
    decimal,
    interval,
    listed,
    percent,
)

__all__ = [
    "describe_order_agreement",
    "describe_order_finding",
    "describe_order_scores",
    "describe_order_tests",
]

MOST_NAMED = 4


def name_people(results: Results) -> str:
    return "simulated people" if results["simulated"] else "people"


def order_view(results: Results) -> Results | None:
    """Return the document as its ranking's picture sees it: people among the systems, best first."""
    if not (found := results.get("word_order")) or not found["people"]:
        return None
    rows = sorted(
        [found["people"] | {"name": name_people(results)}, *found["systems"]], key=lambda r: -r["bleu"]
    )
    ranked = [row | {"rank": 1 + sum(other["bleu"] > row["bleu"] for other in rows)} for row in rows]
    return {**results, **found, "kind": "word_order", "name": "", "suffix": "", "systems": ranked}


def describe_order_finding(results: Results, mark: Callable[[str], str]) -> str:
    """Return the finding as a clause. It claims no difference that a verdict does not."""
    found, people = results["word_order"], results["word_order"]["people"]
    who = name_people(results)
    if found["speaks_for"] == "panel":
        judges = counted(found["judge_count"], "simulated judge" if results["simulated"] else "judge")
        who = f"the {judges.removeprefix('1 ')}"
    ends = f" {interval(people['interval'], places=1)}" * bool(people["interval"])
    text = (
        f"{who} scored {decimal(people['bleu'], 1)} BLEU{ends}, and rebuilt the original exactly "
        f"{percent(people['exact'], 0)}% of the time"
    )
    clauses = {
        "people_higher": "above",
        "system_higher": "below",
        "no_difference_shown": "not shown to differ from",
    }
    parts = [
        f"{clause} {listed(names, most=MOST_NAMED)}"
        for verdict, clause in clauses.items()
        if (names := [mark(each["name"]) for each in found["systems"] if each["verdict"] == verdict])
    ]
    return f"{text}. Their BLEU is {'; '.join(parts)}" if parts else text


def describe_order_scores(results: Results) -> str:
    found = results["word_order"]
    beside = ", and each system's sentences for the same bags," * bool(found["systems"])
    return (
        f"We scored the judges' sentences{beside} against the originals by corpus BLEU "
        f"({found['bleu_signature']}) and by exact match, ignoring case and spacing. Each bag had the same "
        "weight, however many judges ordered it."
    )


def describe_order_tests(results: Results) -> str:
    found, noun = results["word_order"], cluster_noun({**results, **results["word_order"]})
    clustering = f"{noun} and judge (Cameron, Gelbach and Miller, 2011)"
    if found["speaks_for"] == "panel":
        clustering = f"{noun} alone, so they hold for these judges and new {plural(noun)}"
    text = (
        f"The {confidence(results)} intervals, by the delta method for BLEU, are clustered on {clustering}."
    )
    if any(each["p"] is not None for each in found["systems"]):
        text += (
            " Each system's BLEU was compared with the judges' by a paired two-sided t test, clustered "
            "alike, with Holm's correction."
        )
    return text


def describe_order_agreement(results: Results) -> str:
    if not (found := results["word_order"]["agreement"]):
        return ""
    return (
        f"On the {counted(found['item_count'], 'bag')} ordered more than once, two judges gave the same "
        f"order {percent(found['exact'])}% of the time, and scored {decimal(found['bleu'], 1)} BLEU against "
        "each other."
    )
