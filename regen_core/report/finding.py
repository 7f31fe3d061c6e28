"""The finding, in a sentence. It claims no difference that a verdict does not."""

from collections.abc import Callable
from itertools import pairwise

from regen_core.report.wording import Results, confidence, counts_only, listed, p_clause, percent, whole

__all__ = ["describe_finding", "describe_verdict", "ranked_names", "winner_and_loser"]

Mark = Callable[[str], str]

VERDICTS = {
    "no_difference_shown": "no difference shown",
    "too_few_judges": "too few judges to tell",
    "too_few_items": "too few sentences to tell",
    "all_ties": "all ties",
    "no_data": "no judgements",
    "counts_only": "counts alone give none",
}
LONGEST_CHAIN = 5


def winner_and_loser(pair: Results) -> tuple[str, str] | None:
    return {"a_better": (pair["a"], pair["b"]), "b_better": (pair["b"], pair["a"])}.get(pair["verdict"])


def describe_verdict(pair: Results) -> str:
    decided = winner_and_loser(pair)
    return f"{decided[0]} is preferred" if decided else VERDICTS[pair["verdict"]]


def ranked_names(results: Results) -> list[str]:
    """Every system, best first; those with no rank come last."""
    systems = [*results["ranking"]["systems"], *results["systems"]]
    return list(dict.fromkeys(system["name"] for system in systems))


def describe_finding(results: Results, *, mark: Mark = str) -> str:
    """`mark` is applied to each system's name, for formats that set names apart."""
    pairs = results["pairs"]
    if not results["judgements"]:
        return "No judgements count yet." if results["status"] == "running" else "No judgements count."
    judges = "simulated judges" if results["simulated"] else "judges"
    if counts_only(results):
        sentence = _by_counts(results, mark)
    elif not any(pair["a_wins"] or pair["b_wins"] for pair in pairs):
        sentence = f"the {judges} called every comparison a tie"
    elif len(pairs) == 1:
        sentence = _one_pair(results, judges, mark)
    elif any(map(winner_and_loser, pairs)):
        sentence = _some_differences(results, judges, mark)
    else:
        sentence = _by_ranking(results, judges, mark) or _no_differences(pairs, judges)
    return (
        f"So far, {sentence}." if results["status"] == "running" else f"{sentence[0].upper()}{sentence[1:]}."
    )


def _by_counts(results: Results, mark: Mark) -> str:
    chain = [f"{mark(a)} to {mark(b)}" for a, b in pairwise(ranked_names(results))]
    worst = max(min(pair["sign_p_a_better"], pair["sign_p_b_better"]) for pair in results["pairs"])
    return (
        f"the paper's judges preferred {listed(chain)}, with {p_clause(worst)} in its sign test of each pair"
    )


def _one_pair(results: Results, judges: str, mark: Mark) -> str:
    (pair,) = results["pairs"]
    decided = winner_and_loser(pair)
    leader, other = decided or (
        (pair["b"], pair["a"]) if pair["b_wins"] >= pair["a_wins"] else (pair["a"], pair["b"])
    )
    share, ends = pair["b_preference"], pair["b_preference_interval"]
    if leader == pair["a"]:
        share, ends = 1 - share, ends and [1 - ends[1], 1 - ends[0]]
    evidence = []
    if ends and not results["stopping"]:
        evidence.append(f"{confidence(results)} interval {percent(ends[0], 0)}–{percent(ends[1], 0)}%")
    if pair["verdict_p"] is not None:
        evidence.append(p_clause(pair["verdict_p"], results["alpha"]))
    figures = f"{percent(share)}% of the judgements that were not ties"
    figures += f" ({'; '.join(evidence)})" if evidence else ""
    if decided:
        return f"{judges} preferred {mark(leader)} to {mark(other)}: it won {figures}"
    both = f"{mark(pair['a'])} and {mark(pair['b'])}"
    if lacking := _lacking(results["pairs"], judges):
        return f"there are too few {lacking} to tell {both} apart: {mark(leader)} won {figures}"
    return f"the {judges} show no significant difference between {both}: {mark(leader)} won {figures}"


def _some_differences(results: Results, judges: str, mark: Mark) -> str:
    pairs = results["pairs"]
    beats = [decided for decided in map(winner_and_loser, pairs) if decided]
    names = ranked_names(results)
    best, rest = names[0], names[1:]
    if len(beats) == len(pairs):
        tally = f"all {whole(len(pairs))} pairs differ significantly"
    else:
        verb = "differs" if len(beats) == 1 else "differ"
        tally = f"{whole(len(beats))} of the {whole(len(pairs))} pairs {verb} significantly"
    consistent = all(names.index(winner) < names.index(loser) for winner, loser in beats)
    if consistent and len(names) <= LONGEST_CHAIN and set(pairwise(names)) <= set(beats):
        return (
            f"{judges} preferred {listed([f'{mark(a)} to {mark(b)}' for a, b in pairwise(names)])}; {tally}"
        )
    if {(best, other) for other in rest} <= set(beats):
        return f"{judges} preferred {mark(best)} to each of the other {len(rest)} systems; {tally}"
    if len(beats) <= 3:
        return f"{judges} preferred {listed([f'{mark(a)} to {mark(b)}' for a, b in beats])}; {tally}"
    if len(results["ranking"]["groups"]) != 1:
        return f"the {judges} did not connect all the systems, so no single one ranks first; {tally}"
    if all(winner != best for winner, _ in beats):
        return f"the {judges} show no clear best of the {whole(len(names))} systems; {tally}"
    rivals = [mark(other) for other in rest if (best, other) not in beats]
    rivalry = f"is not shown to beat {listed(rivals, most=2, last='or')}"
    return f"{judges} ranked {mark(best)} first of {len(names)} systems, though it {rivalry}; {tally}"


def _by_ranking(results: Results, judges: str, mark: Mark) -> str:
    """An arena's pairs are each too thin for a verdict, while the ranking, which pools them, can say much."""
    ranked = results["ranking"]["systems"]
    if len(ranked) <= LONGEST_CHAIN or len(results["ranking"]["groups"]) > 1:
        return ""
    if (lowest := ranked[0]["rank_range"][1]) == len(ranked):
        return ""
    return (
        f"{judges} ranked {mark(ranked[0]['name'])} first of {len(ranked)} systems (rank range 1–{lowest}), "
        "though no pair differs significantly on its own judgements"
    )


def _no_differences(pairs: list[Results], judges: str) -> str:
    if lacking := _lacking(pairs, judges):
        return f"there are too few {lacking} to tell the systems apart"
    return f"the {judges} show no significant difference in any of the {whole(len(pairs))} pairs of systems"


def _lacking(pairs: list[Results], judges: str) -> str:
    """What there is too little of, if that is why no judged pair has a verdict."""
    verdicts = {pair["verdict"] for pair in pairs}
    if "no_difference_shown" in verdicts:
        return ""
    return judges if "too_few_judges" in verdicts else "sentences" if "too_few_items" in verdicts else ""
