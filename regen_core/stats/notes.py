"""The sentences that must go with a results document's numbers."""

import math
from collections.abc import Callable, Iterator

from regen_core.english import plural
from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, name_some
from regen_core.stats.common.verdicts import FEW, lead_verdict, ranges_by_verdicts, ranked_systems
from regen_core.stats.preference.breakdown import MAX_TAGS

Note = tuple[str, str]

FEW_DOCUMENTS = 15


def write_notes(results: Row, design: Design) -> list[Row]:
    notes = list(_standing(results))
    if design.word_order and results["sample"]["judgements"]:
        notes += _word_order(results, design)
    elif results["sample"]["judgements"]:
        notes += [*_basis(results), *_verdicts(results), *_rankings(results), *_coverage(results, design)]
        notes += _diagnostics(results)
    else:
        yet = "" if results["status"] in ("finished", "closed_early") else " yet"
        notes.append(("no_data", f"No judgement counts{yet}, so there is nothing to test."))
    return [{"code": code, "text": text} for code, text in notes]


def _cluster(results: Row) -> str:
    return "document" if results["sample"]["document_count"] else results["item_noun"]


def _standing(results: Row) -> Iterator[Note]:
    status, peeking = results["status"], "Closing it once a p-value looks good makes that p too small."
    caution = "The p-values hold only if that decision did not depend on the results."
    if results["stopping"]:
        caution = peeking = "The sequential test stays valid."
    if results["simulated"]:
        yield "simulated", "These judgements are simulated. They are not people's."
    if state := {"running": "still running", "paused": "paused"}.get(status):
        yield status, f"The study is {state}, so these results are provisional. {peeking}"
    if status == "draft":
        yield status, "The study has not been launched."
    if status == "closed_early":
        yield status, f"The study was closed with fewer judgements than planned. {caution}"
    if results["extended"]:
        yield "extended", f"The study was extended after launch. {caution}"


def _basis(results: Row) -> Iterator[Note]:
    """Say what the verdicts rest on, and whom they speak for."""
    questions, noun = results["questions"], _cluster(results)
    yield from _unknown(results)
    if not any(results["tests"].values()):
        return
    span = "pairs and questions" if len(questions) > 1 else "pairs"
    level = f"at the {100 * results['alpha']:g}% level, with Holm's correction across {span}"
    panels = [question["key"] for question in questions if question["speaks_for"] == "panel"]
    panel = f"a two-sided test clustered on {noun} alone"
    if results["aim"]:
        text = (
            f"Verdicts rest on sequential tests that are valid at any time, {level}. Half of that level is "
            "the aim's. Pairs were chosen for the aim, so others may have too few judgements for a verdict, "
            "and a system's totals depend on whom it met. The intervals of pairs and strengths allow for the "
            "choosing. The other p-values do not, and a settled pair's lead tends to be overstated."
        )
    elif results["stopping"]:
        text = (
            f"Verdicts rest on a sequential test that is valid at any time, {level}; a pair that ran to its "
            "quota has a clustered test as well, each at half that level. The intervals of pairs and "
            "strengths allow for stopping. The other p-values do not, and a stopped pair's lead tends to be "
            "overstated."
        )
    elif len(panels) == len(questions):
        text = f"The panel's verdicts rest on {panel}, {level}."
    else:
        text = f"Verdicts rest on a two-sided test clustered on {noun} and judge, {level}."
        text += f" Those on {name_some(panels)} rest on {panel}." if panels else ""
    yield "verdict", text
    if (documents := results["sample"]["document_count"] or math.inf) < FEW_DOCUMENTS:
        text = (
            f"The {plural(results['item_noun'])} of a document are not independent, and the documents number "
            f"only {documents}, so the tests can find only a large difference. More would help most."
        )
        yield "few_documents", text
    if panels:
        text = (
            f"The judges are too few to speak for judges in general. The panel's verdicts, the ranks and the "
            f"intervals hold for these judges on new {plural(noun)}; others might disagree."
        )
        yield "too_few_judges", text


def _word_order(results: Row, design: Design) -> Iterator[Note]:
    found, nouns = results["word_order"], plural(results["item_noun"])
    if found["speaks_for"] == "panel":
        text = "The judges are too few to speak for people in general, so the intervals and tests hold for"
        yield "too_few_judges", f"{text} these judges on new {nouns}."
    if (found["document_count"] or found["item_count"]) < FEW:
        yield "few_items", f"Intervals and tests need at least {FEW} {plural(_cluster(results))}."
    if found["item_count"] < design.sampled_items:
        share = f"{found['item_count']:,} of the {design.sampled_items:,} {nouns}"
        yield "unjudged_items", f"Only {share} have an order that counts, and all figures are for those."


def _unknown(results: Row) -> Iterator[Note]:
    sample = results["sample"]
    for code, known, noun in (
        ("unknown_judges", sample["judge_count"], "judge"),
        ("unknown_items", sample["item_count"] or sample["document_count"], results["item_noun"]),
    ):
        if known:
            continue
        text = (
            f"so there is no verdict: answers that share one would make the p-values too small. Name each "
            f"answer's {noun}, or declare the rows independent (--independent)."
        )
        if results["independent"]:
            text = "and the rows were declared independent. If answers share one, the p-values are too small."
        yield code, f"No {plural(noun)} are named, {text}"


def _verdicts(results: Row) -> Iterator[Note]:
    if results["aim"]:
        yield from _open_aim(results)
        return  # Most pairs are thin by design, and each judge gave few answers.
    clusters = plural(_cluster(results))
    if split := _pairs(results, lambda pair, _: pair.get("tests_disagree")):
        text = (
            f"The sign test and the verdict disagree on {split}. Go by the verdict: the sign test is "
            "one-sided and uncorrected, and treats all answers as independent."
        )
        yield "tests_disagree", text
    for code, nouns in (("too_few_judges", "judges"), ("too_few_items", clusters)):
        if thin := _pairs(results, lambda pair, whom, code=code: lead_verdict(pair, whom) == code):
            yield code, f"Too few {nouns} to tell for {thin}: ties aside, there are fewer than {FEW} {nouns}."
    if (results["sample"]["judge_count"] or math.inf) <= 2 * FEW and (own := _pairs(results, _panel_only)):
        text = f"These judges found a difference for {own}, but it is not shown for judges in general."
        yield "panel_only", text
    if heavy := _pairs(
        results, lambda pair, whom: pair["weighted"] and (whom != "panel" or "difference" in pair)
    ):
        text = (
            f"Some judges gave far more answers than the rest, and have less weight in the test of {heavy}."
        )
        yield "weighted", text
    if apart := _pairs(results, lambda pair, _: pair.get("leniency_cancels") is False and pair["judges"]):
        text = (
            f"Different judges scored the two systems in {apart}, so a gap could be their leniency. Both "
            "verdicts therefore need several judges of each system."
        )
        yield "different_judges", text


def _open_aim(results: Row) -> Iterator[Note]:
    if results["status"] == "finished" and not results["aim"]["settled"]:
        text = (
            "The aim is not settled, and the pairs that could settle it have had their quota. Some systems "
            "may be equal or too close to part, or preferences may run in a circle, so that it has no "
            f"answer. Only more {plural(_cluster(results))} could tell: the test uses each once for a pair."
        )
        yield "aim_open", text


def _panel_only(pair: Row, speaks_for: str) -> bool:
    found = pair["panel_verdict"].startswith(("a_", "b_"))
    return speaks_for != "panel" and found and pair["verdict"] != pair["panel_verdict"]


def _pairs(results: Row, chosen: Callable[..., object]) -> str:
    """Name some of the pairs for which `chosen(pair, speaks_for)` holds."""
    names = dict.fromkeys(
        f"{pair['a']} against {pair['b']}{_on(results, question)}"
        for question in results["questions"]
        for pair in question["pairs"]
        if chosen(pair, question["speaks_for"])
    )
    return name_some(list(names), 3) if names else ""


def _on(results: Row, question: Row) -> str:
    return f" on {question['key']}" if len(results["questions"]) > 1 else ""


def _rankings(results: Row) -> Iterator[Note]:
    for question in results["questions"]:
        if question["kind"] == "label" or len(ranked := ranked_systems(question)) < 3:
            continue
        if not any(system["interval"] for system in ranked):
            continue
        if question is results["questions"][0] and results["aim"]:
            continue
        if question is results["questions"][0] and len(rivals := question["contenders"]) > 1:
            yield "no_clear_best", _what_would_settle(results, question, rivals)
        if "ranking" in question and (odd := _ranges_unlike_verdicts(question)):
            text = (
                f"The rank range of {name_some(odd, 3)}{_on(results, question)} is not what the verdicts "
                "alone would give. A verdict uses its own pair's judgements and is corrected for all pairs; "
                "a range pools every pair and is corrected for one system's. For two systems, go by their "
                "verdict, unless they seldom met."
            )
            yield "rank_range_differs", text


def _what_would_settle(results: Row, question: Row, rivals: list[str]) -> str:
    one, other = rivals[:2]
    more = plural(_cluster(results))
    more = f"new {more}" if question["speaks_for"] == "panel" else f"new judges and {more}"
    text = (
        f"No system is clearly the best{_on(results, question)}: {name_some(rivals, 4)} are in the running. "
    )
    text += f"To settle it, compare {'the two' if len(rivals) == 2 else 'these'} in a study with {more}"
    times = question["ranking"]["groups"][0]["times_as_many"] if "ranking" in question else None
    if not times or times <= 1:
        return f"{text}."
    if times > 100:
        return f"{text}; {one} and {other} are so close that even 100 times the judgements may not part them."
    return f"{text}: about {math.ceil(times)} times the judgements, if {one}'s lead over {other} is real."


def _ranges_unlike_verdicts(question: Row) -> list[str]:
    ranges = ranges_by_verdicts(question, [system["name"] for system in ranked_systems(question)])
    return [each["name"] for each in ranked_systems(question) if each["rank_range"] != ranges[each["name"]]]


def _coverage(results: Row, design: Design) -> Iterator[Note]:
    judged, sampled, noun = results["sample"]["item_count"] or 0, design.sampled_items, results["item_noun"]
    if judged >= sampled:
        return
    same = min(design.identical_items, sampled - judged)
    reasons = [f"on {same:,} the compared systems gave the same text"] if same else []
    if rest := sampled - judged - same:
        reasons.append(f"{rest:,} {'has' if rest == 1 else 'have'} no judgement that counts")
    cover = f"The results cover {judged:,} of the {sampled:,} {plural(noun)}"
    yield "unjudged_items", f"{cover}: {', and '.join(reasons)}."


def _style(results: Row) -> Iterator[Note]:
    """Say so if a feature has an effect, and a system leaves its rank range once that is allowed for."""
    style, ranges = (
        results["style"],
        {row["name"]: row["rank_range"] for row in results["ranking"]["systems"]},
    )
    leans = [results[code]["p"] for code in ("length_bias", "formatting_bias")]
    if style and not style["systems"] and any(p is not None and p <= results["alpha"] for p in leans):
        text = "Length or formatting goes so closely with the systems, or with winning, that"
        yield "style_inseparable", f"{text} no ranking can control for it."
    elif style and any(row["p"] is not None and row["p"] <= results["alpha"] for row in style["effects"]):
        ranks = ((row["name"], row["rank"], *ranges[row["name"]]) for row in style["systems"])
        if moved := [name for name, rank, best, worst in ranks if not best <= rank <= worst]:
            text = "With length and formatting held equal, these systems would rank differently"
            yield "style_matters", f"{text}: {name_some(moved)}."


def _diagnostics(results: Row) -> Iterator[Note]:
    for code, which, remark in (
        ("side_bias", "first", "That is harmless only where each system was shown equally on both sides."),
        ("length_bias", "longer", "That may be a taste in length, or the better systems' habit."),
        ("formatting_bias", "formatted", "That may be a taste for Markdown, or the better systems' habit."),
    ):
        lean = results[code]
        if lean["p"] is not None and lean["p"] <= results["alpha"]:
            share = f"{100 * lean[f'{which}_preference']:.1f}%"
            which = which.replace("formatted", "more formatted")
            yield code, f"Judges chose the {which} text in {share} of the answers other than ties. {remark}"
    yield from _style(results)
    if results["with_excluded"] and (changed := results["with_excluded"]["changed"]):
        names = name_some([f"{a} against {b}" for a, b in changed], 3)
        yield "exclusions_matter", f"Counting the excluded judges would change the verdict on {names}."
    if alike := [f"{row['a']} with {row['b']}" for row in results["correlations"] if row["alike"]]:
        text = (
            f"Some questions seem to measure the same thing: {name_some(alike, 4)}. Their answers rise and "
            "fall together, so do not count their verdicts as separate evidence."
        )
        yield "same_criterion", text
    if others := results["other_tags"]:
        yield "many_tags", f"Only the {MAX_TAGS} commonest tags are shown; {others:,} are not."
    for question in results["questions"]:
        if others := question.get("other_labels"):
            yield (
                "many_labels",
                f"Only the commonest labels of {question['key']} are shown; {others:,} are not.",
            )
        if "ranking" not in question and len(question["systems"]) > 1 and not question["pairs"]:
            text = f"No pair is compared{_on(results, question)}: the systems are too many, or share no item."
            yield "no_pairs", text
