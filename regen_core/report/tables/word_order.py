"""Tables of people's word orders: beside the systems', by length, and against each other."""

from functools import partial

from regen_core.english import plural
from regen_core.report.prose.word_order import name_people, order_view
from regen_core.report.prose.wording import (
    Results,
    cluster_noun,
    confidence,
    decimal,
    interval,
    p_value,
    percent,
    percent_interval,
    rank_range,
    whole,
)
from regen_core.report.tables.table import ReportColumn, ReportTable, figures, tabulate, words

__all__ = ["word_order_tables"]

_bleu, _ends = partial(decimal, places=1), partial(interval, places=1)
_SCORES = [
    words("Ordered by", "name"),
    figures("BLEU", "bleu", _bleu),
    figures("BLEU interval", "interval", _ends),
    figures("Exact (%)", "exact", percent),
    figures("Exact interval", "exact_interval", percent_interval),
]
_VERDICTS = {
    "people_higher": "{} score higher",
    "system_higher": "the system scores higher",
    "no_difference_shown": "no difference shown",
    "not_tested": "not tested",
}


def word_order_tables(results: Results) -> list[ReportTable]:
    if not (view := order_view(results)):
        return []
    whom = "these judges and new" if view["speaks_for"] == "panel" else "new judges and"
    intervals = f"The {confidence(view)} intervals hold for {whom} {plural(cluster_noun(view))}."
    caption = (
        "Corpus BLEU against the original, and how often the order was exactly the original's, on the bags "
        f"that judges ordered. Another order may be as good. {intervals} BLEU: {view['bleu_signature']}."
    )
    return [
        tabulate("word-order", "BLEU and exact matches", caption, _SCORES, view["systems"]),
        _differences(results, intervals),
        _by_length(results, intervals),
        _agreement(view["agreement"], intervals),
    ]


def _differences(results: Results, intervals: str) -> ReportTable:
    p, people = partial(p_value, alpha=results["alpha"]), name_people(results)
    columns = [
        words("System", "name"),
        figures("Difference", "difference", _bleu),
        figures("Interval", "difference_interval", _ends),
        figures("p", "p", p),
        figures("Holm's p", "holm_p", p),
        ReportColumn("Verdict", lambda row: _VERDICTS[row["verdict"]].format(people), numeric=False),
    ]
    caption = f"Each system's BLEU less that of {people}, on the same bags, with a paired test. {intervals}"
    return tabulate("against-people", "Against people", caption, columns, results["word_order"]["systems"])


def _by_length(results: Results, intervals: str) -> ReportTable:
    records = [
        band | row
        for band in results["word_order"]["by_length"]
        for row in (band["people"] | {"name": name_people(results)}, *band["systems"])
    ]
    columns = [figures("Words", "words", rank_range), figures("Bags", "item_count", whole), *_SCORES]
    caption = f"The same scores by the length of the original. {intervals} A band of few bags has none."
    return tabulate("word-order-lengths", "By length", caption, columns, records)


def _agreement(agreement: Results | None, intervals: str) -> ReportTable:
    columns = [
        figures("Bags", "item_count", whole),
        figures("Pairs of judges", "pairs", whole),
        figures("Same order (%)", "exact", percent),
        figures("Interval", "exact_interval", percent_interval),
        figures("BLEU against each other", "bleu", _bleu),
    ]
    caption = f"How alike two judges' sentences for one bag are, whatever the original was. {intervals}"
    return tabulate("word-order-agreement", "Agreement", caption, columns, filter(None, [agreement]))
