"""The tables of ratings and labels, and the table of systems by question."""

from collections.abc import Callable
from functools import partial
from typing import Any

from regen_core.english import plural
from regen_core.report.prose.views import is_choice, ranked_names
from regen_core.report.prose.wording import (
    UNDEFINED,
    Results,
    confidence,
    counted,
    decimal,
    interval,
    percent,
    percent_interval,
    rank_range,
    score_places,
    score_writer,
    whole,
)
from regen_core.report.tables.table import PAIR, ReportColumn, ReportTable, figures, tabulate, words
from regen_core.report.tables.verdicts import explain_verdicts, verdict_columns

__all__ = [
    "answer_shares",
    "by_question",
    "question_heading",
    "score_diagnostics",
    "score_tables",
    "standings",
]


def score_tables(view: Results) -> list[ReportTable]:
    if view["kind"] == "label":
        return [_labels(view), _verdicts(view)]
    return [_means(view), _verdicts(view), _distribution(view)]


def _means(view: Results) -> ReportTable:
    write = score_writer(view)
    columns = [
        figures("Rank", "rank", whole),
        words("System", "name"),
        figures("Mean", "mean", write),
        figures(f"{confidence(view)} interval", "interval", partial(interval, places=score_places(view))),
        figures("z", "z", partial(decimal, places=3)),
        figures("Rank range", "rank_range", rank_range),
        figures("Outputs", "outputs", whole),
        figures("Scores", "scores", whole),
    ]
    caption = (
        f"{'Lower' if view['lower_is_better'] else 'Higher'} is better. Each output's scores are averaged "
        "first. z is the same mean after standardising each judge's scores. A rank range holds the places "
        "that the verdicts leave open; overlapping intervals do not rule out a difference."
    )
    if any(write(system["mean"]) != write(system["adjusted_mean"]) for system in view["systems"]):
        columns.insert(5, figures("Adjusted mean", "adjusted_mean", write))
        items = plural(view["item_noun"])
        caption += f" Ranks follow the mean adjusted for which judges and {items} each system met."
    return tabulate(
        "means", "Scores", caption, columns, sorted(view["systems"], key=lambda system: system["rank"])
    )


def _verdicts(view: Results) -> ReportTable:
    places, scale, unit = (1, 100, " (points)") if view["kind"] == "label" else (score_places(view), 1, "")
    columns = [
        *([words("Label", "label")] if view["kind"] == "label" else []),
        *PAIR,
        ReportColumn(f"B less A{unit}", lambda pair: decimal(scale * pair["adjusted_difference"], places)),
        figures(f"{confidence(view)} interval", "interval", partial(interval, scale=scale, places=places)),
        *verdict_columns(view),
    ]
    noun = view["item_noun"]
    caption = (
        f"Differences allow for each judge's leniency and each {noun}'s difficulty. {explain_verdicts(view)}"
    )
    return tabulate("verdicts", "Verdicts", caption, columns, view["pairs"])


def answer_shares(view: Results) -> tuple[list[str], dict[str, list[float]]]:
    """Return the possible answers, and each system's share of each, best system first."""
    systems = {system["name"]: system for system in view["systems"]}
    if view["kind"] == "label":
        return view["labels"], {name: [each["share"] for each in systems[name]["labels"]] for name in systems}
    answers = [f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}" for low, high in view["bins"]]
    ranked = (systems[name] for name in ranked_names(view))
    return answers, {each["name"]: [n / each["scores"] for n in each["distribution"]] for each in ranked}


def _distribution(view: Results) -> ReportTable:
    answers, shares = answer_shares(view)
    columns = [words("System", 0), *(figures(answer, at, percent) for at, answer in enumerate(answers, 1))]
    caption = "The percentage of each system's scores at each value."
    if any(low < high for low, high in view["bins"]):
        caption += " A score between two bins is in the higher."
    return tabulate(
        "distribution", "Distribution of scores", caption, columns, [(n, *s) for n, s in shares.items()]
    )


def _labels(view: Results) -> ReportTable:
    columns = [
        words("System", "name"),
        words("Label", "label"),
        figures("Chosen", "count", whole),
        figures("Answers", "answers", whole),
        figures("Share (%)", "share", percent),
        figures(f"{confidence(view)} interval", "interval", percent_interval),
    ]
    records = [system | label for system in view["systems"] for label in system["labels"]]
    caption = "How often each label was chosen for each system. Each output's answers are averaged first."
    return tabulate("labels", "Labels", caption, columns, records)


def score_diagnostics(view: Results) -> list[ReportTable]:
    tables = [_agreement(view)] if view["judgements"] else []
    if panel := view.get("panel") if view["kind"] == "rating" else None:
        tables += [_own_means(view, panel), _two_by_two(panel)] if len(panel["judges"]) > 1 else []
    return tables


def _agreement(view: Results) -> ReportTable:
    found = view["agreement"]
    measures = {
        "nominal_alpha": "Krippendorff's alpha, nominal",
        "ordinal_alpha": "Krippendorff's alpha, ordinal",
        "interval_alpha": "Krippendorff's alpha, interval",
        "icc": "ICC(1): one judge's score",
        "icc_k": "ICC(1,k): an output's mean",
        "z_icc": "ICC(1) of z-scores",
        "z_icc_k": "ICC(1,k) of z-scores",
    }
    rows = [(measure, decimal(found[key], 3)) for key, measure in measures.items() if key in found]
    outputs = counted(found["units"], "output")
    caption = f"Agreement over the {outputs} with two judges or more: 0 is chance and 1 is perfect."
    return tabulate("agreement", "Agreement", caption, [words("Measure", 0), figures("Value", 1, str)], rows)


def _own_means(view: Results, panel: Results) -> ReportTable:
    write = score_writer(view)

    def mean(judge: Results) -> Callable[[str], str]:
        return lambda name: write(judge["means"][name])

    columns = [
        ReportColumn("System", str, numeric=False),
        *(ReportColumn(j["name"], mean(j)) for j in panel["judges"]),
    ]
    return tabulate(
        "each-judge",
        "Each judge's result",
        "Each judge's mean score for each system.",
        columns,
        ranked_names(view),
    )


def _two_by_two(panel: Results) -> ReportTable:
    columns = [
        words("Judge", "a"),
        words("Other judge", "b"),
        figures("Outputs", "outputs", whole),
        figures("Same score (%)", "agreement", percent),
        figures("Correlation", "correlation", decimal),
    ]
    caption = "Each two judges' scores of the outputs that both saw, with Pearson's correlation."
    return tabulate("two-by-two", "Agreement, two by two", caption, columns, panel["agreement"])


def standings(view: Results) -> dict[str, dict[str, Any]]:
    """Return each ranked system's figure as text, its rank and its rank range, best first."""
    if is_choice(view):
        wins = {system["name"]: system["expected_wins"] for system in view["systems"]}
        return {s["name"]: s | {"figure": percent(wins[s["name"]])} for s in view["ranking"]["systems"]}
    write, ranked = score_writer(view), sorted(view["systems"], key=lambda system: system["rank"])
    return {system["name"]: system | {"figure": write(system["mean"])} for system in ranked}


def question_heading(view: Results) -> str:
    remark = " (% of wins)" if is_choice(view) else " (lower is better)" * view["lower_is_better"]
    return f"{view['key']}{remark}"


def by_question(views: list[Results]) -> ReportTable | None:
    """Tabulate the systems by question, if several questions rank them."""
    views = [view for view in views if view["kind"] != "label" and view["judgements"]]
    if len(views) < 2:
        return None

    def cell(places: Results, name: str) -> str:
        return (
            f"{places[name]['figure']} ({rank_range(places[name]['rank_range'])})"
            if name in places
            else UNDEFINED
        )

    columns = [ReportColumn(question_heading(view), partial(cell, standings(view))) for view in views]
    names = dict.fromkeys(name for view in views for name in ranked_names(view))
    caption = "Each system's mean score, or its expected share of wins, with its rank range in brackets."
    return tabulate(
        "by-question",
        "Systems by question",
        caption,
        [ReportColumn("System", str, numeric=False), *columns],
        names,
    )
