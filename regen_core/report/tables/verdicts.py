"""What every table of verdicts shares: its last columns, and the caption that says whom they speak for."""

from functools import partial

from regen_core.english import plural
from regen_core.report.prose.finding import describe_verdict
from regen_core.report.prose.views import is_choice
from regen_core.report.prose.wording import Results, cluster_noun, counted, p_value
from regen_core.report.tables.table import ReportColumn, figures, words

__all__ = ["explain_verdicts", "verdict_columns"]


def verdict_columns(view: Results) -> list[ReportColumn]:
    p, panel = partial(p_value, alpha=view["alpha"]), view["speaks_for"] == "panel"
    lead, other = ("These judges", "Judges in general") if panel else ("Verdict", "These judges alone")
    columns = [figures("Panel p" if panel else "Clustered p", "p", p)]
    if view["stopping"] and is_choice(view):
        columns.append(ReportColumn("Sequential p", lambda pair: p(pair["sequential"]["p"])))
        columns += [] if panel else [words("Test used", "test")]
    return [
        *columns,
        figures("Corrected p", "verdict_p", p),
        ReportColumn(lead, partial(describe_verdict, view), numeric=False),
        ReportColumn(other, partial(describe_verdict, view, verdict="other_verdict"), numeric=False),
    ]


def explain_verdicts(view: Results) -> str:
    noun, panel = cluster_noun(view), view["speaks_for"] == "panel"
    if not (tests := view["tests"]["panel" if panel else "verdict"]):
        return "No test could be made."
    level = (
        f"at the {view['alpha']:g} level"
        + f", after Holm's correction across {counted(tests, 'test')}" * (tests > 1)
    )
    own = f"clustered on {noun} alone, and speaks for these judges on new {plural(noun)}"
    general = f"clustered on {noun} and judge, and speaks for new judges too"
    lead, other = (own, general) if panel else (general, own)
    if view["aim"]:
        return (
            f"Pairs were chosen for an aim, so verdicts rest on tests that are valid at any time, {level}. "
            "A win that is part of the aim's answer needs only the aim's own test. Intervals allow for the "
            "choosing; a pair's preference and clustered p only describe its judgements."
        )
    if view["stopping"]:
        return (
            "A pair stops once it is settled, so each verdict rests on the test that is valid for it, "
            f"{level}. Intervals allow for stopping; a stopped pair's preference and clustered p only "
            f"describe its judgements. The last column's clustered test is {other}."
        )
    return (
        f"The verdict rests on a two-sided test {level}. It is {lead}. The last column's test is {other}. "
        "Intervals are not corrected."
    )
