"""The statistical part of a methods paragraph, written from a results document."""

from regen_core import __version__
from regen_core.english import name_aim, plural
from regen_core.report.prose.score_methods import describe_score_methods
from regen_core.report.prose.views import is_choice, question_views
from regen_core.report.prose.word_order import (
    describe_order_agreement,
    describe_order_scores,
    describe_order_tests,
)
from regen_core.report.prose.wording import (
    Results,
    cluster_noun,
    confidence,
    counted,
    counts_only,
    decimal,
    whole,
)

__all__ = ["describe_agreement", "describe_analysis", "describe_scores", "describe_tests"]

TWO_WAY = "(Cameron, Gelbach and Miller, 2011)"


def describe_analysis(results: Results) -> str:
    """Return the paragraph, or "" where there is nothing to analyse."""
    sample = results["sample"]
    if counts_only(results) or not sample["judgements"]:
        return ""
    noun = "simulated judgement" if results["simulated"] else "judgement"
    basis = f"The analysis rests on {counted(sample['judgements'], noun)}"
    for link, count, noun in (
        ("by", "judge_count", "judge"),
        ("on", "item_count", results["item_noun"]),
        ("in", "document_count", "document"),
    ):
        if sample[count]:
            basis += f" {link} {counted(sample[count], noun)}"
    sentences = [f"{basis}.", _note(results, "unjudged_items"), _describe_exclusions(results)]
    if any(view["primary"] and view["judgements"] for view in question_views(results)):
        sentences += [describe_scores(results), describe_tests(results), describe_agreement(results)]
    if results.get("word_order"):
        sentences += [
            describe_order_scores(results),
            describe_order_tests(results),
            describe_order_agreement(results),
        ]
    sentences += [describe_score_methods(results), _describe_independence(results), _describe_models(results)]
    return " ".join([*filter(None, sentences), f"We analysed the judgements with Regen {__version__}."])


def _describe_models(results: Results) -> str:
    if not (names := list(dict.fromkeys(row["name"] for row in results["model_judges"]))):
        return ""
    text = f"These figures leave out {counted(len(names), 'model judge')} ({', '.join(names)})."
    return text + bool(results["assisted"]) * (
        " Estimates marked as model-assisted use prediction-powered inference with a tuned weight "
        "(Angelopoulos, Duchi and Zrnic 2023), clustered on item."
    )


def _note(results: Results, code: str) -> str:
    return next((note["text"] for note in results["notes"] if note["code"] == code), "")


def _describe_exclusions(results: Results) -> str:
    everyone = results["with_excluded"]
    if not everyone:
        return ""
    answers = counted(everyone["judgements"] - results["judgements"], "further answer")
    changed = f"{whole(len(everyone['changed']))} of the verdicts" if everyone["changed"] else "no verdict"
    judges = counted(everyone["judges"], "judge")
    return f"We set aside {answers} from {judges}; counting them changes {changed}."


def describe_scores(results: Results) -> str:
    """Say how answers became preferences and a ranking."""
    text = "Preferences are shares of the judgements that were not ties."
    ranked = results["ranking"]["systems"]
    if len(ranked) <= 2:
        return text
    text += " We ranked the systems with a Bradley-Terry model with ties (Davidson, 1970)"
    if not any(system["interval"] for system in ranked):
        return f"{text}."
    return f"{text}, whose {confidence(results)} intervals are {_clustering(results, results['speaks_for'])}."


def _clustering(results: Results, speaks_for: str) -> str:
    return f"clustered on {cluster_noun(results)} {'alone' if speaks_for == 'panel' else 'and judge'}"


def describe_tests(results: Results) -> str:
    """Say which tests were made, and whom their verdicts speak for."""
    if not any(map(_is_tested, results["pairs"])):
        unnamed = any(pair["verdict"] == "unidentified" for pair in results["pairs"])
        lack = f"do not name both their judge and their {results['item_noun']}" if unnamed else "allow none"
        return f"We made no test that gives a verdict, as the judgements {lack}."
    sentences = [
        _describe_stopping(results) if results["stopping"] else _describe_verdicts(results),
        _describe_weights(results),
        _note(results, "stopping_ignored"),
        _describe_sign_tests(results),
    ]
    return " ".join(filter(None, sentences))


def _is_tested(pair: Results) -> bool:
    return pair["verdict_p"] is not None or pair["panel_holm_p"] is not None


def _level(results: Results) -> str:
    level = f"at the {results['alpha']:g} level"
    if (tests := results["tests"]["panel" if results["speaks_for"] == "panel" else "verdict"]) > 1:
        level += f", with Holm's correction across the {whole(tests)} tests"
        level += " of all questions" * (len(results["questions"]) > 1)
    return level


def _describe_verdicts(results: Results) -> str:
    judges, pairs, speaks_for = results["judge_count"], results["pairs"], results["speaks_for"]
    panel = "this judge" if judges == 1 else f"these {whole(judges)} judges" if judges else "these judges"
    scope = f"for {panel} on new {plural(cluster_noun(results))}, not for judges in general"
    tested = {
        whom: sum(pair[key] is not None for pair in pairs)
        for whom, key in (("judges", "verdict_p"), ("panel", "panel_holm_p"))
    }
    which = "each pair" if len(pairs) > 1 else "the pair"
    if tested[speaks_for] < len(pairs):
        which = f"{whole(tested[speaks_for])} of the {counted(len(pairs), 'pair')}"
    text = f"We tested {which} of systems with a two-sided t test {_clustering(results, speaks_for)}"
    if speaks_for == "panel":
        second = f" A second test is {_clustering(results, 'judges')} {TWO_WAY}."
        return f"{text}, {_level(results)}. Its verdicts hold {scope}." + second * bool(tested["judges"])
    second = f" A second test, {_clustering(results, 'panel')}, speaks {scope}."
    return f"{text} {TWO_WAY}, {_level(results)}." + second * bool(tested["panel"] and judges)


def _describe_stopping(results: Results) -> str:
    if results["aim"]:
        return _describe_aim(results, results["aim"])
    noun, pairs = results["item_noun"], results["pairs"]
    settled = sum(pair["sequential"]["settled"] for pair in pairs)
    text = (
        "A pair of systems was to take no more judges once a two-sided sequential test that is valid at any "
        f"time had settled it, as it has for {whole(settled)} of {whole(len(pairs))}. That test takes each "
        f"judge's batch as one observation and each {noun} once. Verdicts are {_level(results)}; "
        "the sequential test has half of that level."
    )
    if results["status"] == "finished" and not results["extended"] and settled < len(pairs):
        text += (
            f" The other half went to a two-sided t test, {_clustering(results, results['speaks_for'])}, "
            "of any pair that ran to its quota."
        )
    return f"{text} The intervals of pairs and strengths allow for stopping."


def _describe_aim(results: Results, aim: Results) -> str:
    meaning = {
        1: "one that is preferred to each of the others",
        None: "one in which each system is preferred to every later one",
    }.get(aim["top"], "those that are each preferred to each of the rest")
    return (
        f"The study aimed at {name_aim(aim['top'])} of the systems, meaning {meaning}. Whenever a judge "
        "finished, the pairs that could still settle this were chosen for the next judges. Each win needed a "
        "one-sided sequential test that is valid at any time, which takes each judge's batch as one "
        f"observation and each {results['item_noun']} once. Together these name a wrong answer with a "
        f"chance of at most {results['alpha'] / 2:g}. The aim was {'' if aim['settled'] else 'not '}settled. "
        f"Other verdicts are {_level(results)}, of which their two-sided sequential test has the remaining "
        "half. The intervals of pairs and strengths allow for choosing and stopping."
    )


def _describe_weights(results: Results) -> str:
    if results["speaks_for"] == "panel" or not any(pair["weighted"] for pair in results["pairs"]):
        return ""
    return "In the test for judges in general, those who gave far more answers than the rest had less weight."


def _describe_independence(results: Results) -> str:
    sample = results["sample"]
    known = {
        "judge": sample["judge_count"],
        results["item_noun"]: sample["item_count"] or sample["document_count"],
    }
    unnamed = " or ".join(noun for noun, count in known.items() if not count)
    return f"The judgements name no {unnamed}; we took each to have its own." * bool(
        unnamed and results["independent"]
    )


def _describe_sign_tests(results: Results) -> str:
    text = "We also report exact one-sided sign tests, which treat judgements as independent"
    planned = sum(pair["expected"] is not None for pair in results["pairs"])
    if not planned:
        return f"{text}; no direction is on record from before the judging."
    which = "their directions were"
    if planned < len(results["pairs"]):
        which = f"for {counted(planned, 'pair')} the direction was"
    # A file does not show when its analyst chose them.
    when = "given with the file for analysis" if "source" in results else "declared before judging began"
    return f"{text}; {which} {when}."


def describe_agreement(results: Results) -> str:
    """Give alpha and kappa under both ways of naming an answer. Return "" if neither is defined."""
    found = results["agreement"]
    if found["krippendorff_alpha"] is None and found["krippendorff_alpha_by_system"] is None:
        return ""

    def both(suffix: str) -> tuple[str, ...]:
        figures = (found[f"{name}{suffix}"] for name in ("krippendorff_alpha", "fleiss_kappa"))
        return tuple("undefined" if figure is None else decimal(figure) for figure in figures)

    (alpha, kappa), by_system = both(""), " and ".join(both("_by_system"))
    by_system = by_system.replace("undefined and undefined", "undefined")
    # The pairs that a ranking implies have no sides.
    question = results if "kind" in results else next(filter(is_choice, results["questions"]))
    naming = (
        "as if each pair had been shown in both orders"
        if question["kind"] == "ranking"
        else "by side of the screen"
    )
    return (
        f"Over the {counted(found['units'], 'comparison')} judged more than once, Krippendorff's alpha was "
        f"{alpha} and Fleiss' kappa {kappa} with answers named {naming}; named by winning "
        f"system (the stronger or the weaker), they were {by_system}."
    )
