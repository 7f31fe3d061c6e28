"""The tables that say how far the main ones can be trusted."""

from functools import partial

from regen_core.report.finding import describe_verdict
from regen_core.report.table import Column, Table, figures, tabulate, words
from regen_core.report.wording import (
    UNDEFINED,
    Results,
    confidence,
    counted,
    counts_only,
    decimal,
    p_value,
    percent,
    percent_interval,
    whole,
)

__all__ = ["diagnostic_tables"]

MEASURES = [words("Measure", 0), figures("Value", 1, str), words("Basis", 2)]
REASONS = {
    "undone": "Undone by the judge",
    "surplus": "Beyond the quota of the pair",
    "unqualified": "From a judge who had not qualified",
}


def diagnostic_tables(results: Results) -> list[Table | None]:
    if counts_only(results):
        return []
    return [
        _agreement(results),
        _biases(results),
        _bleu_agreement(results),
        _with_excluded(results),
        _breakdown(results, "length", "Length"),
        _breakdown(results, "tag", "Tag"),
        _judges(results),
        _left_out(results),
        _invalid_rows(results),
    ]


def _agreement(results: Results) -> Table | None:
    if not results["judgements"]:
        return None
    found = results["agreement"]
    repeated = f"{counted(found['units'], 'comparison')} judged more than once"
    comparable = f"{whole(found['wmt_agreeing'])} of {whole(found['wmt_comparable'])} pairs of answers agree"
    rows = [
        ("Krippendorff's alpha", decimal(found["krippendorff_alpha"], 3), repeated),
        ("Fleiss' kappa", decimal(found["fleiss_kappa"], 3), repeated),
        ("WMT's kappa", decimal(found["wmt_kappa"], 3), comparable),
    ]
    caption = (
        "Agreement between judges: 0 is chance and 1 is perfect. WMT's kappa compares only answers given "
        "in the same screen order."
    )
    return tabulate("agreement", "Agreement", caption, MEASURES, rows)


def _biases(results: Results) -> Table:
    kinds = [
        ("The text shown first", results["side_bias"], "first", "second"),
        ("The longer text", results["length_bias"], "longer", "shorter"),
    ]
    rows = [
        (label, bias[one], bias[other], bias[f"{one}_preference"], bias["interval"], bias["p"])
        for label, bias, one, other in kinds
        if bias and bias[one] + bias[other]
    ]
    columns = [
        words("Candidate", 0),
        figures("Wins", 1, whole),
        figures("Losses", 2, whole),
        figures("Preferred (%)", 3, percent),
        figures(f"{confidence(results)} interval", 4, percent_interval),
        figures("Clustered p", 5, partial(p_value, alpha=results["alpha"])),
    ]
    caption = "How often position or length went with winning, ties left out. Without a bias it is 50%."
    return tabulate("biases", "Side and length bias", caption, columns, rows)


def _bleu_agreement(results: Results) -> Table | None:
    found = results["bleu"]
    if not found or not results["judgements"]:
        return None
    systems = f"{whole(found['pairs_agreeing'])} of {whole(found['pairs_compared'])} pairs of systems agree"
    sentences = (
        f"{whole(found['concordant'])} judgements agree, {whole(found['discordant'])} disagree, "
        f"and BLEU ties on {whole(found['metric_ties'])}"
    )
    rows = [
        ("Kendall's tau over systems", decimal(found["system_tau"]), systems),
        ("Kendall's tau over sentences", decimal(found["sentence_tau"]), sentences),
    ]
    caption = "How far BLEU prefers what the judges preferred: 1 is always, 0 is chance and -1 is never."
    return tabulate("bleu-agreement", "BLEU against the judges", caption, MEASURES, rows)


def _with_excluded(results: Results) -> Table | None:
    everyone = results["with_excluded"]
    if not everyone:
        return None
    kept = {(pair["a"], pair["b"]): pair for pair in results["pairs"]}
    absent = {"b_preference": None, "verdict": "no_data"}
    rows = [(pair, kept.get((pair["a"], pair["b"]), absent)) for pair in everyone["pairs"]]
    columns = [
        Column("System A", lambda both: both[0]["a"], numeric=False),
        Column("System B", lambda both: both[0]["b"], numeric=False),
        Column("B without (%)", lambda both: percent(both[1]["b_preference"])),
        Column("B with (%)", lambda both: percent(both[0]["b_preference"])),
        Column("Verdict without", lambda both: describe_verdict(both[1]), numeric=False),
        Column("Verdict with", lambda both: describe_verdict(both[0]), numeric=False),
    ]
    caption = (
        f"The preference for B and the verdict without {counted(everyone['judges'], 'excluded judge')}, "
        f"as reported, and with them. That changes {counted(len(everyone['changed']), 'verdict')}."
    )
    return tabulate("with-excluded", "With and without the excluded judges", caption, columns, rows)


def _breakdown(results: Results, kind: str, heading: str) -> Table | None:
    parts = results[f"by_{kind}"] or []
    if len(parts) < 2:
        return None
    records = [pair | {"label": part["label"]} for part in parts for pair in part["pairs"]]
    place = {(pair["a"], pair["b"]): at for at, pair in enumerate(results["pairs"])}
    records.sort(key=lambda pair: place[pair["a"], pair["b"]])
    columns = [
        words("System A", "a"),
        words("System B", "b"),
        words(heading, "label"),
        figures("A wins", "a_wins", whole),
        figures("Ties", "ties", whole),
        figures("B wins", "b_wins", whole),
        figures("B preferred (%)", "b_preference", percent),
        figures(f"{confidence(results)} interval", "b_preference_interval", percent_interval),
    ]
    caption = f"The results split by the sentence's {kind}. They are exploratory: nothing here is corrected."
    return tabulate(f"by-{kind}", f"By {kind}", caption, columns, records)


def _judges(results: Results) -> Table:
    def gold(judge: Results) -> str:
        return f"{judge['gold_correct']}/{judge['gold_asked']}" if judge["gold_asked"] else UNDEFINED

    columns = [
        words("Judge", "name"),
        figures("Answers", "answers", whole),
        figures("Counted", "counted", whole),
        figures("First (%)", "first_rate", partial(percent, places=0)),
        figures("Ties (%)", "tie_rate", partial(percent, places=0)),
        figures("Agrees (%)", "agreement", partial(percent, places=0)),
        figures("Median (s)", "median_seconds", partial(decimal, places=1)),
        Column("Gold", gold),
        words("Excluded for", "reason"),
    ]
    caption = (
        "Each judge's regular answers. First is how often, ties aside, they chose the first text. "
        "Agrees is the share of other judges' answers to the same comparisons that match theirs."
    )
    return tabulate("judges", "Judges", caption, columns, results["judges"])


def _left_out(results: Results) -> Table:
    left_out = results["left_out"]
    filtered = (results.get("source") or {}).get("filtered", {})
    rows = [
        ("Quiz questions", left_out["quiz"]),
        ("Gold questions", left_out["gold"]),
        ("Invalid rows", max(left_out["invalid"], (results.get("source") or {}).get("invalid", 0))),
        *((REASONS.get(why, f"Not counted: {why}"), rows) for why, rows in left_out["uncounted"].items()),
        *((f"Filtered out: {why}", rows) for why, rows in filtered.items()),
    ]
    columns = [words("Reason", 0), figures("Answers", 1, whole)]
    caption = "Answers that the results do not rest on."
    return tabulate("left-out", "Left out", caption, columns, [row for row in rows if row[1]])


def _invalid_rows(results: Results) -> Table | None:
    source = results.get("source")
    if not source:
        return None
    caption = f"{counted(source['invalid'], 'row')} of {source['name']} could not be used."
    if source["invalid"] > len(source["invalid_rows"]):
        caption += f" These are the first {whole(len(source['invalid_rows']))}."
    columns = [figures("Line", "line", str), words("Cause", "cause")]
    return tabulate("invalid-rows", "Invalid rows", caption, columns, source["invalid_rows"])
