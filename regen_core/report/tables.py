"""The main tables: Horvat and Byrne's Tables 3, 4 and 5, the tests and the ranking."""

from dataclasses import replace
from functools import partial

from regen_core.report.diagnostics import diagnostic_tables
from regen_core.report.finding import describe_verdict
from regen_core.report.table import Column, Table, figures, tabulate, words
from regen_core.report.wording import (
    UNDEFINED,
    Results,
    confidence,
    counts_only,
    decimal,
    interval,
    marks,
    p_value,
    percent,
    percent_interval,
    whole,
)

__all__ = ["build_tables", "preferences"]

PAIR = [words("System A", "a"), words("System B", "b")]
#: With more systems than this the preference table is wider than a page; the verdicts hold its figures.
WIDEST_MATRIX = 12


def build_tables(results: Results) -> list[Table]:
    """Every table that has something to show. Each caption carries the document's warnings."""
    tables = [build(results) for build in (_counts, _preference, _verdicts, _sign_tests, _ranking, _bleu)]
    tables += [replace(table, diagnostic=True) for table in diagnostic_tables(results) if table]
    warnings = "".join(f"{mark}. " for mark in marks(results))
    return [replace(table, caption=warnings + table.caption) for table in tables if table and table.rows]


def preferences(results: Results) -> dict[tuple[str, str], float]:
    """(one, other) -> the share of their decisive judgements that `one` won."""
    shares = {}
    for pair in results["pairs"]:
        if decisive := pair["a_wins"] + pair["b_wins"]:
            shares[pair["a"], pair["b"]] = pair["a_wins"] / decisive
            shares[pair["b"], pair["a"]] = pair["b_wins"] / decisive
    return shares


def _counts(results: Results) -> Table:
    columns = [
        *PAIR,
        figures("A wins", "a_wins", whole),
        figures("Ties", "ties", whole),
        figures("B wins", "b_wins", whole),
        Column("Total", lambda pair: whole(pair["a_wins"] + pair["ties"] + pair["b_wins"])),
    ]
    caption = "The number of judgements for each answer."
    if not counts_only(results):
        columns.append(figures("Identical", "identical", whole))
        caption += " Identical counts the sentences not shown because both systems gave the same text."
    return tabulate("counts", "Counts", caption, columns, results["pairs"])


def _preference(results: Results) -> Table | None:
    names = [system["name"] for system in results["systems"]]
    if len(names) > WIDEST_MATRIX:
        return None
    shares = preferences(results)

    def cell(column: str, row: str) -> str:
        return percent(shares.get((row, column))) if names.index(column) < names.index(row) else UNDEFINED

    columns = [Column("System", str, numeric=False), *(Column(name, partial(cell, name)) for name in names)]
    caption = (
        "The percentage of judgements in favour of the row system over the column system, ties left out."
    )
    return tabulate("preference", "Preference", caption, columns, names)


def _verdicts(results: Results) -> Table | None:
    if counts_only(results):
        return None
    p = partial(p_value, alpha=results["alpha"])
    columns = [
        *PAIR,
        figures("B preferred (%)", "b_preference", percent),
        figures(f"{confidence(results)} interval", "b_preference_interval", percent_interval),
        figures("Clustered p", "clustered_p", p),
    ]
    caption = (
        "Two-sided tests clustered on sentence and judge. The verdict rests on the p-value after Holm's "
        f"correction for the number of pairs, at the {results['alpha']:g} level. Intervals are not corrected."
    )
    if results["stopping"]:
        columns.append(Column("Sequential p", lambda pair: p((pair["sequential"] or {}).get("p"))))
        columns.append(words("Test used", "test"))
        caption = (
            "Settled pairs stopped early, so each verdict rests on the test that is valid for its pair, "
            f"corrected for the number of pairs, at the {results['alpha']:g} level. The preference, interval "
            "and clustered p of a pair that stopped early only describe its judgements."
        )
    columns += [figures("Corrected p", "verdict_p", p), Column("Verdict", describe_verdict, numeric=False)]
    return tabulate("verdicts", "Verdicts", caption, columns, results["pairs"])


def _sign_tests(results: Results) -> Table:
    p = partial(p_value, alpha=results["alpha"])
    columns = [
        *PAIR,
        figures("p (A better)", "sign_p_a_better", p),
        figures("p (B better)", "sign_p_b_better", p),
    ]
    caption = "Exact one-sided sign tests, ties left out. They treat all judgements as independent."
    if any(pair["expected"] for pair in results["pairs"]):
        planned = {"a": "A better", "b": "B better", None: "neither"}
        columns.append(Column("Planned", lambda pair: planned[pair["expected"]], numeric=False))
        caption += " A test is planned only if its direction was declared before launch."
    elif not counts_only(results):
        caption += " None is marked as planned: no direction is on record from before the judging."
    if any(pair["tests_disagree"] for pair in results["pairs"]):
        columns.append(
            Column("Matches verdict", lambda pair: "no" if pair["tests_disagree"] else "yes", numeric=False)
        )
    return tabulate("sign-tests", "Sign tests", caption, columns, results["pairs"])


def _ranking(results: Results) -> Table:
    ranking = results["ranking"]
    scores = {system["name"]: system for system in results["systems"]}
    certainty = [
        figures(f"{confidence(results)} interval", "interval", interval),
        figures("Rank range", "rank_range", _rank_range),
    ]
    columns = [
        figures("Rank", "rank", whole),
        words("System", "name"),
        figures("Strength", "strength", decimal),
        *([] if counts_only(results) else certainty),
        figures("Expected wins", "expected_wins", partial(decimal, places=3)),
        figures("Best-worst", "best_worst", partial(decimal, places=1)),
    ]
    if len(ranking["groups"]) > 1:
        columns.insert(0, Column("Group", lambda system: whole(system["group"] + 1)))
    caption = (
        "Strength is in log odds, from a Bradley-Terry model with ties (Davidson). Expected wins is the mean "
        "share of wins over opponents, ties left out. Best-worst is wins less losses per 100 times shown."
    )
    records = [scores[system["name"]] | system for system in ranking["systems"]]
    return tabulate("ranking", "Ranking", " ".join([caption, *ranking["notes"]]), columns, records)


def _rank_range(ends: list[int] | None) -> str:
    return "–".join(map(str, dict.fromkeys(ends))) if ends else UNDEFINED


def _bleu(results: Results) -> Table:
    columns = [words("System", "name"), figures("BLEU", "bleu", partial(decimal, places=1))]
    caption = "Corpus BLEU against the original sentences."
    if signature := (results["bleu"] or {}).get("signature"):
        caption += f" sacreBLEU signature: {signature}."
    scored = [system for system in results["systems"] if system["bleu"] is not None]
    return tabulate("bleu", "BLEU", caption, columns, scored)
