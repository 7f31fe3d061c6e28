"""The sentences that must go with a results document's numbers."""

from collections.abc import Iterator

from regen_core.stats.breakdown import MAX_TAGS
from regen_core.stats.figures import Row, name_some
from regen_core.stats.pairs import FEW

Note = tuple[str, str]


def write_notes(results: Row, *, other_tags: int) -> list[Row]:
    notes = [*_standing(results), *_verdicts(results), *_diagnostics(results)]
    if other_tags:
        notes.append(("many_tags", f"Only the {MAX_TAGS} commonest tags are shown; {other_tags:,} are not."))
    return [{"code": code, "text": text} for code, text in notes]


def _standing(results: Row) -> Iterator[Note]:
    caution = (
        "The sequential test stays valid."
        if results["stopping"]
        else "The p-values hold only if that decision did not depend on the results."
    )
    if results["simulated"]:
        yield "simulated", "These judgements are simulated. They are not people's."
    if results["status"] == "running":
        peeking = (
            caution if results["stopping"] else "Closing it once a p-value looks good makes that p too small."
        )
        yield "running", f"The study is still running, so these results are provisional. {peeking}"
    if results["status"] == "closed_early":
        yield "closed_early", f"The study was closed before it reached its planned size. {caution}"
    if results["extended"]:
        yield "extended", f"The study was extended after launch. {caution}"


def _verdicts(results: Row) -> Iterator[Note]:
    if not results["judgements"]:
        yield "no_data", "No judgement counts yet, so there is nothing to test."
        return
    level = f"at the {100 * results['alpha']:g}% level, with Holm's correction across pairs"
    if results["stopping"]:
        text = (
            f"Verdicts rest on a sequential test that is valid at any time, {level}; a pair that ran to its "
            "quota has a clustered test as well, each at half that level. The other p-values and the "
            "intervals make no allowance for stopping, and a stopped pair's lead tends to be overstated."
        )
    else:
        text = f"Verdicts rest on a two-sided test clustered on sentence and judge, {level}."
    yield "verdict", text
    pairs = results["pairs"]
    if split := _named([row for row in pairs if row["tests_disagree"]]):
        text = (
            f"The sign test and the verdict disagree on {split}. Go by the verdict: the sign test is "
            "one-sided and uncorrected, and treats answers that share a sentence or a judge as independent."
        )
        yield "tests_disagree", text
    for code, noun in (("too_few_judges", "judges"), ("too_few_items", "sentences")):
        if thin := _named([row for row in pairs if row["verdict"] == code]):
            yield (
                code,
                f"Too few {noun} to tell for {thin}: leaving ties out, there are fewer than {FEW}.",
            )
    for code, count, noun in (
        ("unknown_judges", "judge_count", "judge"),
        ("unknown_items", "item_count", "sentence"),
    ):
        if results[count] is None:
            text = f"No {noun}s are named, so each answer is taken to have its own {noun}."
            yield code, f"{text} If answers share one, the p-values are too small."


def _diagnostics(results: Row) -> Iterator[Note]:
    for code, which, remark in (
        ("side_bias", "first", "That is harmless only where each system was shown equally on both sides."),
        ("length_bias", "longer", "That may be a taste in length, or the better systems' habit."),
    ):
        lean = results[code]
        if lean["p"] is not None and lean["p"] <= results["alpha"]:
            share = f"{100 * lean[f'{which}_preference']:.1f}%"
            yield code, f"Judges chose the {which} text in {share} of the answers other than ties. {remark}"
    if results["with_excluded"] and (changed := results["with_excluded"]["changed"]):
        names = name_some([f"{a} against {b}" for a, b in changed], 3)
        yield "exclusions_matter", f"Counting the excluded judges would change the verdict on {names}."


def _named(pairs: list[Row]) -> str:
    return name_some([f"{row['a']} against {row['b']}" for row in pairs], 3) if pairs else ""
