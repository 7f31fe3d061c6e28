"""Results as HTML: the body of the site's results pages, and a report in one file."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regen_core.english import plural
from regen_core.report.prose import wording
from regen_core.report.prose.finding import describe_finding, describe_verdict
from regen_core.report.prose.views import is_choice, question_views, winner_and_loser
from regen_core.report.prose.word_order import order_view
from regen_core.report.prose.wording import Results
from regen_core.report.tables.building import build_tables
from regen_core.report.tables.scores import answer_shares
from regen_core.report.tables.table import SCIENTIFIC, ReportTable
from regen_core.report.writers import charts

__all__ = ["render_body", "render_report", "render_tables", "stylesheet"]

#: Gives the address of a system's examples for a question, against one opponent or (None) against all.
Link = Callable[[str, str, str | None], str]

#: Notes that say what the results are; the others say how to read them.
STANDING = (
    "simulated",
    "published",
    "stopping_ignored",
    "running",
    "paused",
    "draft",
    "closed_early",
    "extended",
)
#: Longer tables start folded, and very long ones are cut on the site, where a download has the rest.
LONGEST_OPEN_TABLE = 16
MOST_ROWS_ON_SITE = 2000
_BREAK = "\u2029"
_GAP = ' <span class="break"></span>'
_NAME = re.compile("\u2068(.*?)\u2069", re.DOTALL)


def render_body(
    results: Results,
    *,
    link: Link | None = None,
    methods: str = "",
    most_rows: int | None = MOST_ROWS_ON_SITE,
) -> str:
    """Write everything below a page's heading. It needs `stylesheet()`, and no script or inline style."""
    views = [view for view in question_views(results) if view["judgements"]]
    answered = results["sample"]["judgements"]
    return _template("body.html")(
        results=results,
        finding=_finding(results),
        standing=[note for note in results["notes"] if note["code"] in STANDING],
        notes=[note for note in results["notes"] if note["code"] not in (*STANDING, "no_data")],
        marks=wording.marks(results),
        views=views,
        ordered=order_view(results),
        # Until an answer counts, the main tables hold only dashes.
        tables=[table for table in build_tables(results) if table.diagnostic or answered],
        # Diagnostics for each of several questions would bury the methods. A report to print has them open.
        fold=len(views) > 1 and most_rows is not None,
        cut=any(len(view["systems"]) > charts.MOST_SYSTEMS for view in views),
        links={view["key"]: link and partial(link, view["key"]) for view in views},
        methods=methods,
        most_rows=most_rows,
    )


def render_report(results: Results, *, title: str = "", methods: str = "") -> str:
    """Write one file that asks the network for nothing."""
    return _template("report.html")(
        title=title or "Results",
        marks=wording.marks(results),
        style=Markup(_asset("report.css") + stylesheet()),
        body=Markup(render_body(results, methods=methods, most_rows=None)),
    )


def render_tables(tables: Sequence[ReportTable]) -> str:
    """Write some tables by themselves, as a results page has them."""
    return _template("tables.html")(tables=tables, most_rows=MOST_ROWS_ON_SITE)


def stylesheet() -> str:
    return _asset("results.css")


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def _finding(results: Results) -> Markup:
    def isolate(name: str) -> str:
        return "\u2068" + re.sub("[\u2068\u2069\u2029]", "", name) + "\u2069"

    sentence = describe_finding(results, mark=isolate, between=_BREAK)
    return Markup(_NAME.sub(r"<strong><bdi>\1</bdi></strong>", str(escape(sentence))).replace(_BREAK, _GAP))


def _typeset(cell: str) -> Markup:
    raised = SCIENTIFIC.sub(r"\1 × 10<sup>-\2</sup>", str(escape(cell)))
    return Markup(raised.replace("-", "−"))


@cache
def _template(name: str) -> Callable[..., str]:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        typeset=_typeset,
        decided=winner_and_loser,
        whole=wording.whole,
        percent=wording.percent,
        decimal=wording.decimal,
        interval=wording.interval,
        p_clause=wording.p_clause,
        confidence=wording.confidence,
        sample=wording.describe_sample,
        plural=plural,
    )
    environment.globals.update(
        longest_open_table=LONGEST_OPEN_TABLE,
        charts=charts,
        answer_shares=answer_shares,
        describe_verdict=describe_verdict,
        is_choice=is_choice,
    )
    return environment.get_template(name).render
