"""The part of a methods paragraph that describes ratings, ranks, grades and labels."""

from regen_core.english import plural
from regen_core.report.prose.wording import Results, cluster_noun, counted, decimal, listed

__all__ = ["AGGREGATION", "describe_score_agreement", "describe_score_methods", "describe_score_tests"]

AGGREGATION = {
    "ranking": "Each ranking counts as a judgement of every two outputs in it.",
    "rating": "Means average each output's scores first; z-scores are standardised by judge and question.",
    "label": "We analysed each label as a score of 0 or 1.",
}


def describe_score_methods(results: Results) -> str:
    """Return the sentences that plain choices do not need; for those alone, none."""
    questions = [question for question in results["questions"] if question["judgements"]]
    kinds = {question["kind"] for question in questions}
    scored = [question for question in questions if question["kind"] in ("rating", "label")]
    graded = any(pair.get("grades") for question in questions for pair in question["pairs"])
    sentences = [
        *(sentence for kind, sentence in AGGREGATION.items() if kind in kinds),
        "Tests of graded preferences count only which output won." * graded,
        describe_score_tests(results, scored),
        *(describe_score_agreement(question, named=len(questions) > 1) for question in scored),
        *(
            describe_span_agreement(question["spans"]["agreement"])
            for question in scored
            if "spans" in question
        ),
    ]
    return " ".join(filter(None, sentences))


def describe_score_tests(results: Results, scored: list[Results]) -> str:
    tested = [each for each in scored if any(pair["panel_p"] is not None for pair in each["pairs"])]
    if not tested:
        return ""
    noun, panels = cluster_noun(results), [each["key"] for each in tested if each["speaks_for"] == "panel"]
    own = f"on {noun} alone, so that verdicts hold for these judges on new {plural(noun)}, not for all judges"
    clustering, family = f"on {noun} and judge", "verdict"
    if len(panels) == len(tested):
        clustering, family = own, "panel"
    elif panels:
        clustering += f" (for {listed(panels)}, {own})"
    text = (
        f"We compared systems' scores in a linear model with an effect for each {results['item_noun']} and "
        f"each judge, by two-sided t tests with standard errors clustered {clustering}. The level was "
        f"{results['alpha']:g}"
    )
    if (tests := results["tests"][family]) > 1:
        text += f", with Holm's correction across {counted(tests, 'test')}"
    weighted = any(pair["weighted"] for each in tested for pair in each["pairs"])
    return f"{text}." + " Judges who gave far more scores than the rest were given less weight." * weighted


def describe_score_agreement(question: Results, *, named: bool) -> str:
    found = question["agreement"]
    alphas = [
        f"{decimal(alpha)} ({level})"
        for level in ("nominal", "ordinal", "interval")
        if (alpha := found.get(f"{level}_alpha")) is not None
    ]
    if not alphas:
        return ""
    icc = "" if found.get("icc") is None else f", and ICC(1) {decimal(found['icc'])}"
    where = f"Over the {counted(found['units'], 'output')} with two judges or more"
    return f"{where}{(' on ' + question['key']) * named}, Krippendorff's alpha was {listed(alphas)}{icc}."


def describe_span_agreement(found: Results) -> str:
    if found["f1"] is None:
        return ""
    return (
        f"Two judges of one output marked the same characters with an F1 of {decimal(found['f1'])}, or "
        f"{decimal(found['severity_f1'])} if the severity had to match too."
    )
