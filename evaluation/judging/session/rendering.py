"""A judge's pages as HTML. They are Jinja templates, since Django's take several times longer to run."""

from functools import cache, partial
from pathlib import Path

from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString
from jinja2 import Environment, FileSystemLoader

from evaluation.judging.session.markdown import render_markdown
from evaluation.judging.session.pages import Page
from regen_core.languages import Catalogue

PACKAGE = Path(__file__).parents[2]
# A wheel carries the templates inside the package.
TEMPLATES = FileSystemLoader([PACKAGE / "templates", PACKAGE.parent / "templates"])

JINJA = Environment(loader=TEMPLATES, autoescape=True, auto_reload=False)
JINJA.globals["static"] = cache(static)
JINJA.filters["markdown"] = render_markdown


class Assets(dict[str, None]):
    """The static files that a page's templates ask for, as in `{{ needs("spans.css", "spans.js") }}`."""

    def __call__(self, *names: str) -> str:
        self.update(dict.fromkeys(names))
        return ""


def lang_attribute(catalogue: Catalogue, language: str) -> str:
    """Return a text's `lang`. One in no stated language must not pass for that of a translated page."""
    return format_html(' lang="{}"', language) if language or catalogue.language != "en" else ""


def render_page(page: Page, catalogue: Catalogue, *, simulated: bool = False) -> SafeString:
    template = JINJA.get_template(f"judge/{page.template}.html")
    html = template.render(
        page.context | page.later(),
        simulated=simulated,
        refresh=page.refresh,
        needs=Assets(),
        catalogue=catalogue,
        _=catalogue.gettext,
        ngettext=catalogue.ngettext,
        lang=partial(lang_attribute, catalogue),
    )
    return SafeString(html)
