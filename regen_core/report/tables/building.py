"""Every table of a results document, and the main ones of a preference: counts, tests and the ranking."""

from dataclasses import replace
from functools import partial

from regen_core.english import plural
from regen_core.report.prose.views import is_choice, question_views
from regen_core.report.prose.wording import (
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
    rank_range,
    whole,
)
from regen_core.report.tables.diagnostics import choice_diagnostics, study_diagnostics
from regen_core.report.tables.models import model_tables
from regen_core.report.tables.scores import by_question, score_diagnostics, score_tables
from regen_core.report.tables.spans import span_tables
from regen_core.report.tables.style import styled_ranking
from regen_core.report.tables.table import PAIR, ReportColumn, ReportTable, figures, tabulate, words
from regen_core.report.tables.verdicts import explain_verdicts, verdict_columns
from regen_core.report.tables.word_order import word_order_tables

__all__ = ["build_tables", "preferences"]

#: With more systems than this the preference table is wider than a page; the verdicts hold its figures.
WIDEST_MATRIX = 12


def build_tables(results: Results) -> list[ReportTable]:
    """Return every table that has something to show. Each caption carries the document's warnings."""
    views = question_views(results)
    main, diagnostics = [by_question(views), *word_order_tables(results)], []
    for view in views:
        choice = is_choice(view)
        main += [_name(table, view) for table in (_choice_tables if choice else score_tables)(view) if table]
        main += [_name(table, view) for table in span_tables(view)]
        diagnostics += [
            _name(t, view) for t in (choice_diagnostics if choice else score_diagnostics)(view) if t
        ]
    tables = main + [replace(t, diagnostic=True) for t in [*diagnostics, *study_diagnostics(results)] if t]
    tables += [replace(table, diagnostic=True) for table in model_tables(results)]
    warnings = "".join(f"{mark}. " for mark in marks(results))
    return [replace(table, caption=warnings + table.caption) for table in tables if table and table.rows]


def _name(table: ReportTable, view: Results) -> ReportTable:
    """Say which question a table is about, in the caption too, since that is all that LaTeX shows."""
    if not view["name"]:
        return table
    title, caption = f"{table.title}: {view['name']}", f"Question: {view['name']}. {table.caption}"
    return replace(table, key=table.key + view["suffix"], title=title, caption=caption)


def _choice_tables(view: Results) -> list[ReportTable | None]:
    builders = (_counts, _grades, _preference, _verdicts, _sign_tests, _ranking, styled_ranking, _bleu)
    return [build(view) for build in builders]


def preferences(results: Results) -> dict[tuple[str, str], float]:
    """Map (one, other) to the share of their decisive judgements that `one` won."""
    shares = {}
    for pair in results["pairs"]:
        if decisive := pair["a_wins"] + pair["b_wins"]:
            shares[pair["a"], pair["b"]] = pair["a_wins"] / decisive
            shares[pair["b"], pair["a"]] = pair["b_wins"] / decisive
    return shares


def _counts(results: Results) -> ReportTable:
    columns = [
        *PAIR,
        figures("A wins", "a_wins", whole),
        figures("Ties", "ties", whole),
        figures("B wins", "b_wins", whole),
        ReportColumn("Total", lambda pair: whole(pair["a_wins"] + pair["ties"] + pair["b_wins"])),
    ]
    caption = "The number of judgements for each answer."
    if results["kind"] == "ranking":
        caption += " Each ranking counts as a judgement of every two outputs in it."
    if any(pair["both_bad"] for pair in results["pairs"]):
        columns.append(figures("Both bad", "both_bad", whole))
        caption += " Both bad counts the ties in which neither text was acceptable."
    if not counts_only(results):
        columns.append(figures("Identical", "identical", whole))
        items = plural(results["item_noun"])
        caption += f" Identical counts the {items} not shown because both systems gave the same text."
    return tabulate("counts", "Counts", caption, columns, results["pairs"])


def _grades(results: Results) -> ReportTable | None:
    graded = [pair | pair["grades"] for pair in results["pairs"] if pair["grades"]]
    if not graded:
        return None

    def count(at: int, pair: Results) -> str:
        return whole(pair["counts"][at][1])

    points = [
        f"{'AB'[grade > 0]} by {abs(grade)}" if grade else "Tie" for grade, _ in graded[0]["counts"] or []
    ]
    columns = [
        *PAIR,
        *(ReportColumn(point, partial(count, at)) for at, point in enumerate(points)),
        figures("Mean grade", "mean", decimal),
        figures(f"{confidence(results)} interval", "interval", interval),
        figures("B's win rate (%)", "b_win_rate", percent),
    ]
    caption = (
        "How strongly each system was preferred: a grade is positive where B won, and 0 for a tie. The win "
        "rate is the mean grade on a scale from 0 to 100. Verdicts count only who won."
    )
    return tabulate("grades", "Grades", caption, columns, graded)


def _preference(results: Results) -> ReportTable | None:
    names = [system["name"] for system in results["systems"]]
    if len(names) > WIDEST_MATRIX:
        return None
    shares = preferences(results)

    def cell(column: str, row: str) -> str:
        return percent(shares.get((row, column))) if names.index(column) < names.index(row) else UNDEFINED

    columns = [
        ReportColumn("System", str, numeric=False),
        *(ReportColumn(name, partial(cell, name)) for name in names),
    ]
    caption = (
        "The percentage of judgements in favour of the row system over the column system, ties left out."
    )
    return tabulate("preference", "Preference", caption, columns, names)


def _verdicts(results: Results) -> ReportTable | None:
    if counts_only(results):
        return None
    columns = [
        *PAIR,
        figures("B preferred (%)", "b_preference", percent),
        figures(f"{confidence(results)} interval", "b_preference_interval", percent_interval),
        *verdict_columns(results),
    ]
    caption = explain_verdicts(results)
    if any(pair["weighted"] for pair in results["pairs"]):
        columns.insert(3, figures("Weighted (%)", "b_weighted_preference", percent))
        caption += (
            " The interval and test are of the weighted preference, in which the busiest judges count less."
        )
    return tabulate("verdicts", "Verdicts", caption, columns, results["pairs"])


def _sign_tests(results: Results) -> ReportTable:
    p = partial(p_value, alpha=results["alpha"])
    columns = [
        *PAIR,
        figures("p (A better)", "sign_p_a_better", p),
        figures("p (B better)", "sign_p_b_better", p),
    ]
    caption = "Exact one-sided sign tests, ties left out. They treat all judgements as independent."
    if any(pair["expected"] for pair in results["pairs"]):
        planned = {"a": "A better", "b": "B better", None: "neither"}
        columns.append(ReportColumn("Planned", lambda pair: planned[pair["expected"]], numeric=False))
        caption += " A test is planned only if its direction was declared before launch."
    elif not counts_only(results):
        caption += " None is marked as planned: no direction is on record from before the judging."
    if any(pair["tests_disagree"] for pair in results["pairs"]):
        columns.append(ReportColumn("Matches verdict", _matches_verdict, numeric=False))
    return tabulate("sign-tests", "Sign tests", caption, columns, results["pairs"])


def _matches_verdict(pair: Results) -> str:
    return UNDEFINED if pair["sign_p_a_better"] is None else "no" if pair["tests_disagree"] else "yes"


def _ranking(results: Results) -> ReportTable:
    ranking = results["ranking"]
    scores = {system["name"]: system for system in results["systems"]}
    certainty = [
        figures(f"{confidence(results)} interval", "interval", interval),
        figures("Rank range", "rank_range", rank_range),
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
        columns.insert(0, ReportColumn("Group", lambda system: whole(system["group"] + 1)))
    caption = (
        "Strength is in log odds, from a Bradley-Terry model with ties (Davidson). Expected wins is the mean "
        "share of wins over opponents, ties left out. Best-worst is wins less losses per 100 times shown."
    )
    if results["speaks_for"] == "panel":
        caption += " Intervals and rank ranges speak for these judges alone."
    records = [scores[system["name"]] | system for system in ranking["systems"]]
    return tabulate("ranking", "Ranking", " ".join([caption, *ranking["notes"]]), columns, records)


def _bleu(results: Results) -> ReportTable:
    columns = [words("System", "name"), figures("BLEU", "bleu", partial(decimal, places=1))]
    caption = "Corpus BLEU against the original sentences."
    if signature := (results["bleu"] or {}).get("signature"):
        caption += f" sacreBLEU signature: {signature}."
    scored = [system for system in results["systems"] if system["bleu"] is not None and results["primary"]]
    return tabulate("bleu", "BLEU", caption, columns, scored)
