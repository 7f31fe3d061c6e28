"""Tables of marked errors: by system, by category, and how far judges agree on them."""

from regen_core.report.prose.wording import Results, decimal, percent, whole
from regen_core.report.tables.table import ReportTable, figures, tabulate, words

__all__ = ["span_tables"]

_COUNTS = [
    figures("Minor", "minor", whole),
    figures("Major", "major", whole),
    figures("Penalty", "penalty", decimal),
]


def span_tables(view: Results) -> list[ReportTable]:
    if not (spans := view.get("spans")):
        return []
    systems = sorted(spans["systems"], key=lambda system: system["penalty"])
    return [_errors(systems), _categories(systems), _agreement(spans["agreement"])]


def _errors(systems: list[Results]) -> ReportTable:
    columns = [words("System", "name"), figures("Answers", "answers", whole), *_COUNTS]
    columns.append(figures("No errors (%)", "error_free", percent))
    caption = (
        "The errors that judges marked. The penalty is for one output, and lower is better: a major error "
        "counts 5, a minor one 1, minor punctuation 0.1 and a non-translation 25."
    )
    return tabulate("errors", "Errors", caption, columns, systems)


def _categories(systems: list[Results]) -> ReportTable:
    records = [
        category | {"system": system["name"]} for system in systems for category in system["categories"]
    ]
    columns = [words("System", "system"), words("Category", "name"), *_COUNTS]
    caption = "Each system's errors, the costliest first. Its categories' penalties add up to its own."
    return tabulate("error-categories", "Errors by category", caption, columns, records)


def _agreement(agreement: Results) -> ReportTable:
    columns = [
        figures("Outputs", "outputs", whole),
        figures("Pairs of judges", "pairs", whole),
        figures("F1", "f1", decimal),
        figures("F1 with severity", "severity_f1", decimal),
        figures("On any error (%)", "any_error", percent),
    ]
    caption = (
        "Over every two judges of one output, F1 is the share of one's marked characters that the other "
        "marked too: 1 if they mark the same, and 0 if never. Omissions count only in the last column, "
        "which is how often they agree on whether there is an error at all. None allows for chance."
    )
    return tabulate(
        "span-agreement", "Span agreement", caption, columns, [agreement] * bool(agreement["pairs"])
    )
