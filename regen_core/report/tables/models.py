"""What a results document says of model judges. Every title and caption says that it is about a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from regen_core.report.prose.wording import (
    UNDEFINED,
    Results,
    confidence,
    counted,
    decimal,
    interval,
    p_value,
    percent,
    percent_interval,
    whole,
)
from regen_core.report.tables.table import PAIR, ReportColumn, ReportTable, figures, tabulate, words

__all__ = ["describe_model", "model_tables"]

IMBALANCED = (
    "The model finds the items that people judged unlike the rest. Unless those were drawn at random, do not "
    "rely on its assisted estimates."
)


def describe_model(results: Results, name: str) -> str:
    """Say in a sentence or two how far a model agrees with people, and how many judgements it saved."""
    row = next((each for each in results["model_judges"] if each["name"] == name), None)
    if not row or not row["compared"]:
        return f"People and the model {name} have judged nothing in common yet."
    key, write = ("agreement", _share) if row["agreement"] is not None else ("correlation", decimal)
    text = f"The {key} of the model {name} with people is {write(row[key])}"
    if (theirs := row[f"people_{key}"]) is not None:
        text += f", and theirs with each other is {write(theirs)}"
    # A rating is in many pairs, so savings on scores are summed over systems.
    estimates = results["assisted_means" if row["kind"] == "rating" else "assisted"]
    own = [each for each in estimates if (each["model"], each["question"]) == (name, row["question"])]
    if not own:
        return f"{text}."
    saved, given = (sum(each[key] for each in own) for key in ("saved", "judgements"))
    if any(each["imbalanced"] for each in own):
        return f"{text}. {IMBALANCED}"
    if not saved:
        return f"{text}. It narrows no interval, so it has saved no human judgements."
    saving = f"It saved about {counted(saved, 'human judgement')}: people gave {whole(given)}"
    return f"{text}. {saving}, and alone would need {whole(given + saved)} for intervals as narrow."


def model_tables(results: Results, *, summary: bool = True) -> list[ReportTable]:
    """Return the tables. With `summary`, the first one's caption has `describe_model` of each model."""
    if not results.get("model_judges"):
        return []
    builders = (_agreement, _assisted, _assisted_means, _biases, _most_different)
    first, *others = (table for build in builders if (table := build(results)).rows)
    names = dict.fromkeys(row["name"] for row in results["model_judges"] if summary)
    return [
        replace(first, caption=" ".join([first.caption, *(describe_model(results, n) for n in names)])),
        *others,
    ]


def _share(share: float | None) -> str:
    return f"{percent(share, 0)}%"


def _head(results: Results, key: str) -> list[ReportColumn]:
    return [words("Model", key), *[words("Question", "question")] * (len(results["questions"]) > 1)]


def _defined(rows: Sequence[Results], columns: list[ReportColumn]) -> list[ReportColumn]:
    return [column for column in columns if any(column.cell(row) != UNDEFINED for row in rows)]


def _agreement(results: Results) -> ReportTable:
    rows = results["model_judges"]
    columns = [
        figures("Answers", "judgements", whole),
        figures("With people (%)", "agreement", percent),
        figures("People with people (%)", "people_agreement", percent),
        figures("Without ties (%)", "decisive_agreement", percent),
        figures("People without ties (%)", "people_decisive_agreement", percent),
        figures("Correlation", "correlation", decimal),
        figures("People's correlation", "people_correlation", decimal),
    ]
    caption = (
        "These judges are models, and none of their answers is in the people's results. Agreement is the "
        "share of all pairs of answers about the same outputs that match. A correlation is with one "
        "person's answer."
    )
    columns = _head(results, "name") + _defined(rows, columns)
    return tabulate("model-agreement", "Models' agreement with people", caption, columns, rows)


def _biases(results: Results) -> ReportTable:
    def lean(heading: str, key: str, share: str) -> ReportColumn:
        def cell(row: Results) -> str:
            if not row[key] or row[key][share] is None:
                return UNDEFINED
            return f"{percent(row[key][share])} {percent_interval(row[key]['interval'])}"

        return ReportColumn(heading, cell)

    rows = results["model_judges"]
    columns = [
        figures("Same in both orders (%)", "consistency", percent),
        lean("Chose the first (%)", "side_bias", "first_preference"),
        lean("Chose the longer (%)", "length_bias", "longer_preference"),
        lean("People chose the longer (%)", "people_length_bias", "longer_preference"),
        figures("Ratings' correlation with length", "length_correlation", decimal),
        figures("People's correlation with length", "people_length_correlation", decimal),
    ]
    caption = (
        f"Whether a model's answers follow the order or the length of the texts, with {confidence(results)} "
        "intervals. Ties are left out of the choices. With no bias, it chooses the first half the time."
    )
    shown = _defined(rows, columns)
    return tabulate(
        "model-biases", "Models' biases", caption, _head(results, "name") + shown, rows * bool(shown)
    )


def _estimates(results: Results, name: str) -> list[ReportColumn]:
    return [
        figures(name.capitalize(), name, decimal),
        figures(f"{confidence(results)} interval", "interval", interval),
        figures("People alone", "people_interval", interval),
        figures("New judges", "new_judges_interval", interval),
        figures("By people", "judgements", whole),
        figures("Saved", "saved", whole),
    ]


def _assisted(results: Results) -> ReportTable:
    def verdict(row: Results) -> str:
        winner = {"a_better": row["a"], "b_better": row["b"]}.get(row["verdict"])
        return f"{winner} is better" if winner else row["verdict"].replace("_", " ")

    columns = [
        *_head(results, "model"),
        *PAIR,
        ReportColumn("Verdict", verdict, numeric=False),
        *_estimates(results, "margin"),
        figures("p (Holm)", "holm_p", partial(p_value, alpha=results["alpha"])),
    ]
    caption = (
        "What these people would say of new items, estimated from a model's answers and corrected by theirs. "
        "It holds only if people judged a random part. The margin is B's wins less A's, as a share of all "
        "judgements, or B's score less A's. By people counts their judgements. "
        "Saved is how many more would give as narrow "
        "an interval without the model."
    )
    return tabulate("model-assisted", "Model-assisted estimates", caption, columns, results["assisted"])


def _assisted_means(results: Results) -> ReportTable:
    columns = [*_head(results, "model"), words("System", "system"), *_estimates(results, "mean")]
    caption = (
        "Each system's mean score by these people, estimated from a model's scores and corrected by theirs."
    )
    return tabulate(
        "model-assisted-means", "Model-assisted means", caption, columns, results["assisted_means"]
    )


def _most_different(results: Results) -> ReportTable:
    rows = [model | each for model in results["model_judges"] for each in model["most_different"]]
    columns = [
        *_head(results, "name"),
        words(results["item_noun"].capitalize(), "item"),
        ReportColumn("Systems", lambda row: " against ".join(row["systems"]), numeric=False),
        *_defined(
            rows, [figures("People's mean", "people", decimal), figures("Model's mean", "model", decimal)]
        ),
        figures("Human judgements", "judgements", whole),
    ]
    caption = (
        "The outputs on which a model is furthest from people. For two systems, +1 means that the second "
        "always won and -1 the first. A metric's scores are put on the people's scale."
    )
    return tabulate("model-differences", "Where models differ most from people", caption, columns, rows)
