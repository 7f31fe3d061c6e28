"""The statistical part of a methods paragraph, written from a results document."""

from regen_core import __version__
from regen_core.report.wording import Results, confidence, counted, counts_only, decimal, whole

__all__ = ["describe_agreement", "describe_analysis", "describe_scores", "describe_tests"]


def describe_analysis(results: Results) -> str:
    """Empty where there is nothing to analyse."""
    if counts_only(results) or not results["judgements"]:
        return ""
    sample = f"The analysis rests on {counted(results['judgements'], _judgement(results))}"
    if results["judge_count"]:
        sample += f" by {counted(results['judge_count'], 'judge')}"
    if results["item_count"]:
        sample += f" on {counted(results['item_count'], 'sentence')}"
    sentences = [
        f"{sample}.",
        _describe_exclusions(results),
        describe_scores(results),
        describe_tests(results),
        describe_agreement(results),
        f"We used Regen {__version__}.",
    ]
    return " ".join(filter(None, sentences))


def _judgement(results: Results) -> str:
    return "simulated judgement" if results["simulated"] else "judgement"


def _describe_exclusions(results: Results) -> str:
    everyone = results["with_excluded"]
    if not everyone:
        return ""
    answers = counted(everyone["judgements"] - results["judgements"], "further answer")
    changed = f"{whole(len(everyone['changed']))} of the verdicts" if everyone["changed"] else "no verdict"
    judges = counted(everyone["judges"], "judge")
    return f"We set aside {answers} from {judges}; counting them changes {changed}."


def describe_scores(results: Results) -> str:
    text = "Preferences are shares of the judgements that were not ties."
    if len(results["systems"]) > 2:
        text += (
            " We ranked the systems with a Bradley-Terry model with ties (Davidson, 1970), whose "
            f"{confidence(results)} intervals are clustered on sentence and judge."
        )
    return text


def describe_tests(results: Results) -> str:
    clustered = (
        "a two-sided t test with standard errors clustered on sentence and judge "
        "(Cameron, Gelbach and Miller, 2011)"
    )
    level = f"at the {results['alpha']:g} level"
    if (pairs := len(results["pairs"])) > 1:
        level += f", with Holm's correction across the {whole(pairs)} pairs"
    text = f"We tested each pair of systems with {clustered}, {level}."
    if results["stopping"]:
        settled = sum(pair["sequential"]["settled"] for pair in results["pairs"])
        text = (
            "A pair of systems took no more judges once a two-sided sequential test that is valid at any "
            f"time had settled it, as happened for {whole(settled)} of {whole(pairs)}. That test takes each "
            "judge's batch as one observation and each sentence once. A pair that ran to its quota also had "
            f"{clustered}. Verdicts are {level}, and each of the two tests has half of that level."
        )
    planned = sum(pair["expected"] is not None for pair in results["pairs"])
    text += " We also report exact one-sided sign tests, which treat judgements as independent"
    if not planned:
        return f"{text}; their directions were not declared in advance."
    which = (
        "their directions were" if planned == pairs else f"for {counted(planned, 'pair')} the direction was"
    )
    return f"{text}; {which} declared before judging began."


def describe_agreement(results: Results) -> str:
    found = results["agreement"]
    if found["krippendorff_alpha"] is None:
        return ""
    return (
        f"Over the {counted(found['units'], 'comparison')} judged more than once, Krippendorff's alpha was "
        f"{decimal(found['krippendorff_alpha'])} and Fleiss' kappa {decimal(found['fleiss_kappa'])}."
    )
