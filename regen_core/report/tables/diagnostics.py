"""The tables that say how far the main ones can be trusted."""

from functools import partial

from regen_core.english import plural
from regen_core.report.prose.finding import describe_verdict
from regen_core.report.prose.views import is_choice, lead_pair
from regen_core.report.prose.wording import (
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
from regen_core.report.tables.style import style_effects
from regen_core.report.tables.table import PAIR, ReportColumn, ReportTable, figures, tabulate, words

__all__ = ["choice_diagnostics", "study_diagnostics"]

MEASURES = [words("Measure", 0), figures("Value", 1, str), words("Basis", 2)]
COUNTS = [
    figures("A wins", "a_wins", whole),
    figures("Ties", "ties", whole),
    figures("B wins", "b_wins", whole),
    figures("B preferred (%)", "b_preference", percent),
]
REASONS = {
    "undone": "Undone by the judge",
    "surplus": "Beyond the quota of the pair",
    "unqualified": "From a judge who had not qualified",
}


def choice_diagnostics(view: Results) -> list[ReportTable | None]:
    if counts_only(view):
        return []
    tables = [_agreement(view), _each_judge(view), _two_by_two(view)]
    if view["primary"]:
        tables += [_biases(view), style_effects(view), _bleu_agreement(view), _with_excluded(view)]
        tables += [_breakdown(view, "length", "Length"), _breakdown(view, "tag", "Tag")]
    return tables


def study_diagnostics(results: Results) -> list[ReportTable | None]:
    if counts_only(results) or results.get("word_order"):
        return []
    return [_correlations(results), _judges(results), _left_out(results), _invalid_rows(results)]


def _agreement(results: Results) -> ReportTable | None:
    if not results["judgements"]:
        return None
    found = results["agreement"]
    repeated = f"{counted(found['units'], 'comparison')} judged more than once"
    comparable = f"{whole(found['wmt_agreeing'])} of {whole(found['wmt_comparable'])} pairs of answers agree"
    rows = [
        (f"{measure}, by {naming}", decimal(found[key + suffix], 3), repeated)
        for key, measure in (
            ("krippendorff_alpha", "Krippendorff's alpha"),
            ("fleiss_kappa", "Fleiss' kappa"),
        )
        for suffix, naming in (("", "side"), ("_by_system", "system"))
    ]
    rows.append(("WMT's kappa, by side", decimal(found["wmt_kappa"], 3), comparable))
    caption = (
        "Agreement between judges: 0 is chance and 1 is perfect. By side, chance follows how often each side "
        "won. By system, it follows how often the stronger system won, so agreeing on that counts "
        "for nothing. WMT's kappa compares only answers given in the same screen order."
    )
    return tabulate("agreement", "Agreement", caption, MEASURES, rows)


def _each_judge(view: Results) -> ReportTable | None:
    if not view["panel"] or len(view["panel"]["judges"]) < 2:
        return None
    records = [pair | {"name": judge["name"]} for judge in view["panel"]["judges"] for pair in judge["pairs"]]
    columns = [
        *PAIR,
        words("Judge", "name"),
        *COUNTS,
        figures("p", "p", partial(p_value, alpha=view["alpha"])),
        ReportColumn("This judge", partial(describe_verdict, view), numeric=False),
    ]
    caption = (
        "Each judge's answers, tested by themselves. A verdict is corrected for that judge's pairs only."
    )
    return tabulate("each-judge", "Each judge's result", caption, columns, _in_pair_order(view, records))


def _two_by_two(view: Results) -> ReportTable | None:
    if not view["panel"]:
        return None
    columns = [
        words("Judge", "a"),
        words("Other judge", "b"),
        figures("Comparisons", "comparisons", whole),
        figures("Agree (%)", "agreement", percent),
        figures("Kappa by side", "kappa_by_side", decimal),
        figures("Kappa by system", "kappa_by_system", decimal),
    ]
    caption = "Each two judges' answers to the comparisons that both saw, with Cohen's kappa."
    return tabulate("two-by-two", "Agreement, two by two", caption, columns, view["panel"]["agreement"])


def _in_pair_order(view: Results, records: list[Results]) -> list[Results]:
    place = {(pair["a"], pair["b"]): at for at, pair in enumerate(view["pairs"])}
    return sorted(records, key=lambda pair: place[pair["a"], pair["b"]])


def _correlations(results: Results) -> ReportTable:
    columns = [
        words("Question", "a"),
        words("Other question", "b"),
        figures("Shared", "units", whole),
        figures("Correlation", "correlation", decimal),
        figures("Corrected", "corrected", decimal),
        ReportColumn("Alike", lambda row: "yes" if row["alike"] else "no", numeric=False),
    ]
    caption = (
        "Pearson's correlation between questions, over the outputs or comparisons that they share. Corrected "
        "allows for the judges' noise. From 0.9, two questions seem to measure the same thing."
    )
    return tabulate("correlations", "Questions against each other", caption, columns, results["correlations"])


def _biases(results: Results) -> ReportTable:
    kinds = [
        ("The text shown first", results["side_bias"], "first", "second"),
        ("The longer text", results["length_bias"], "longer", "shorter"),
        ("The more formatted text", results.get("formatting_bias"), "formatted", "plainer"),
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
    caption = (
        "How often position, length or formatting went with winning, ties left out. Without a bias it is 50%."
    )
    return tabulate("biases", "Side, length and formatting bias", caption, columns, rows)


def _bleu_agreement(results: Results) -> ReportTable | None:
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
        (f"Kendall's tau over {plural(results['item_noun'])}", decimal(found["sentence_tau"]), sentences),
    ]
    caption = "How far BLEU prefers what the judges preferred: 1 is always, 0 is chance and -1 is never."
    return tabulate("bleu-agreement", "BLEU against the judges", caption, MEASURES, rows)


def _with_excluded(results: Results) -> ReportTable | None:
    everyone = results["with_excluded"]
    if not everyone:
        return None
    kept = {(pair["a"], pair["b"]): pair for pair in results["pairs"]}
    absent = {"a": "", "b": "", "b_preference": None, "verdict": "no_data"}
    restored = (lead_pair(pair, results["speaks_for"]) for pair in everyone["pairs"])
    rows = [(pair, kept.get((pair["a"], pair["b"]), absent)) for pair in restored]
    columns = [
        ReportColumn("System A", lambda both: both[0]["a"], numeric=False),
        ReportColumn("System B", lambda both: both[0]["b"], numeric=False),
        ReportColumn("B without (%)", lambda both: percent(both[1]["b_preference"])),
        ReportColumn("B with (%)", lambda both: percent(both[0]["b_preference"])),
        ReportColumn("Verdict without", lambda both: describe_verdict(results, both[1]), numeric=False),
        ReportColumn("Verdict with", lambda both: describe_verdict(results, both[0]), numeric=False),
    ]
    caption = (
        f"The preference for B and the verdict without {counted(everyone['judges'], 'excluded judge')}, "
        f"as reported, and with them. That changes {counted(len(everyone['changed']), 'verdict')}."
    )
    return tabulate("with-excluded", "With and without the excluded judges", caption, columns, rows)


def _breakdown(results: Results, kind: str, heading: str) -> ReportTable | None:
    parts = results[f"by_{kind}"] or []
    if len(parts) < 2:
        return None
    records = [pair | {"label": part["label"]} for part in parts for pair in part["pairs"]]
    columns = [
        *PAIR,
        words(heading, "label"),
        *COUNTS,
        figures(f"{confidence(results)} interval", "b_preference_interval", percent_interval),
    ]
    by = "length" if kind == "length" else f"the {results['item_noun']}'s {kind}"
    caption = f"The results split by {by}. They are exploratory: nothing here is corrected."
    if kind == "length":
        caption += (
            " The length is the original's or, without originals, the mean of the outputs shown."
            " In scripts without spaces, each character counts as a word."
        )
    return tabulate(f"by-{kind}", f"By {kind}", caption, columns, _in_pair_order(results, records))


def _judges(results: Results) -> ReportTable:
    def gold(judge: Results) -> str:
        return f"{judge['gold_correct']}/{judge['gold_asked']}" if judge["gold_asked"] else UNDEFINED

    rates = [
        figures("First (%)", "first_rate", partial(percent, places=0)),
        figures("Ties (%)", "tie_rate", partial(percent, places=0)),
        figures("Agrees (%)", "agreement", partial(percent, places=0)),
    ]
    columns = [
        words("Judge", "name"),
        figures("Answers", "answers", whole),
        figures("Counted", "counted", whole),
        *(rates if results["pairs"] else []),
        figures("Median (s)", "median_seconds", partial(decimal, places=1)),
        ReportColumn("Gold", gold),
        words("Excluded for", "reason"),
    ]
    questions = results["questions"]
    primary = next(filter(is_choice, questions), questions[0])
    caption = f"Each judge's regular answers{(' to ' + primary['key']) * (len(questions) > 1)}."
    if results["pairs"]:
        caption += (
            " First is how often, ties aside, they chose the first text. Agrees is the share of other "
            "judges' answers to the same comparisons that match theirs."
        )
    return tabulate("judges", "Judges", caption, columns, results["judges"])


def _left_out(results: Results) -> ReportTable:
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


def _invalid_rows(results: Results) -> ReportTable | None:
    source = results.get("source")
    if not source:
        return None
    caption = f"{counted(source['invalid'], 'row')} of {source['name']} could not be used."
    if source["invalid"] > len(source["invalid_rows"]):
        caption += f" These are the first {whole(len(source['invalid_rows']))}."
    columns = [figures("Line", "line", str), words("Cause", "cause")]
    return tabulate("invalid-rows", "Invalid rows", caption, columns, source["invalid_rows"])
