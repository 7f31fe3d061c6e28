"""A judge's pages as HTML. They are Jinja templates, since Django's take several times longer to run."""

import re
from collections.abc import Callable, MutableMapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString
from jinja2 import Environment, FileSystemLoader

from evaluation.judging.session.markdown import render_markdown
from evaluation.judging.session.pages import Page
from evaluation.judging.session.stencils import fill_stencil, has_stencil
from regen_core.languages import Catalogue

PACKAGE = Path(__file__).parents[2]
INCLUDE = re.compile(r'{% include "([^"]+)" %}')


class Inlining(FileSystemLoader):
    """Pastes in each template that is included by name, since every include costs a copy of the context."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        def pasted(found: re.Match[str]) -> str:
            source = self.get_source(environment, found[1])[0].removesuffix("\n")
            return f"{{% with %}}{source}{{% endwith %}}"

        source, path, is_current = super().get_source(environment, template)
        return INCLUDE.sub(pasted, source), path, is_current


class Pages(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Return a plain dict: Jinja's own chain of them is slow to copy for each page."""
        return {**self.globals, **(d or {})}


# A wheel carries the templates inside the package.
TEMPLATES = Inlining([PACKAGE / "templates", PACKAGE.parent / "templates"])
JINJA = Pages(loader=TEMPLATES, autoescape=True, auto_reload=False, cache_size=-1)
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
    context = page.context | page.later()
    context.update(catalogue=catalogue, simulated=simulated, refresh=page.refresh)
    draw = partial(run_template, page.template)
    return SafeString(fill_stencil(context, draw) if has_stencil(context) else draw(context))


def run_template(name: str, context: dict[str, Any]) -> str:
    catalogue = context["catalogue"]
    return JINJA.get_template(f"judge/{name}.html").render(
        context,
        needs=Assets(),
        _=catalogue.gettext,
        ngettext=catalogue.ngettext,
        lang=partial(lang_attribute, catalogue),
    )
