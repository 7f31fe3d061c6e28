"""Markdown as HTML that runs nothing and loads nothing, at a bounded cost."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

# Parsing takes time for each mark and line, and some of Pygments' patterns take more than linear time.
MOST_CHARACTERS, MOST_MARKS, MOST_CELLS = 50_000, 4000, 5000
MOST_CODE, LONGEST_CODE_LINE = 4000, 250
MOST_NESTING = 20
MARK = re.compile(r"[\n!*_`\[\]<>|&~\\]")
LANGUAGES = {
    *("bash", "c", "cpp", "csharp", "css", "diff", "docker", "go", "haskell", "html", "java", "javascript"),
    *("json", "kotlin", "lua", "matlab", "php", "powershell", "python", "ruby", "rust", "scala", "splus"),
    *("sql", "swift", "tex", "toml", "typescript", "xml", "yaml"),
}
# Without `reference`, a line such as "[1]: address" is shown, where CommonMark would hide it.
PARSER = (
    MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": MOST_NESTING})
    .enable(["table", "strikethrough"])
    .disable(["reference", "autolink"])
)


@lru_cache(maxsize=256)
def render_markdown(text: str, *, own: bool = False) -> SafeString | None:
    """Return the HTML, or None if the text is too large or too deeply nested to be shown whole that way.

    Links can be followed only in the researcher's `own` wording. No image is ever loaded.
    """
    if len(text) > MOST_CHARACTERS or len(MARK.findall(text)) > MOST_MARKS or _cells(text) > MOST_CELLS:
        return None
    tokens = PARSER.parse(text)
    if any(token.level >= MOST_NESTING - 1 for token in tokens):
        return None
    return SafeString(PARSER.renderer.render(list(_restyle(tokens, own)), PARSER.options, {}))


def _cells(text: str) -> int:
    """Return a bound on a text's table cells, since short rows are filled out to the header's width."""
    return sum(max(line.count("|") for line in rows) * len(rows) for rows in _paragraphs(text))


def _paragraphs(text: str) -> Iterator[list[str]]:
    return (block.split("\n") for block in re.split(r"\n\s*\n", text))


def _restyle(tokens: Sequence[Token], own: bool) -> Iterator[Token]:
    """Fit the blocks into a judge's page, whose policy allows no inline style."""
    code_left = MOST_CODE
    for token in tokens:
        if token.type in ("fence", "code_block"):
            code_left -= len(token.content)
            language = token.info.lower().split()[:1] if code_left >= 0 else []
            html = f'<pre tabindex="0" dir="ltr"><code>{_colour(token.content, *language)}</code></pre>'
            token = _html(html)
        elif token.type.startswith("heading"):
            token.attrs, token.tag = {"class": token.tag} if token.nesting > 0 else {}, "h2" if own else "h3"
        elif token.type == "table_open":
            token.attrs = {"tabindex": 0}
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        if token.children:
            token.children = list(_tame_links(token.children, own))
        yield token


def _tame_links(tokens: Sequence[Token], own: bool) -> Iterator[Token]:
    """Show a link's or an image's address as text: following one would tell another host of the judge."""
    address: Any = ""
    for token in tokens:
        if token.type == "image":
            yield _html(format_html("[{}] <small>({})</small>", token.content, token.attrs["src"]))
        elif token.type == "link_open" and own:
            token.attrs |= {"target": "_blank", "rel": "noreferrer"}
            yield token
        elif token.type == "link_open":
            address = token.attrs["href"]
            yield _html("<u>")
        elif token.type == "link_close" and not own:
            yield _html(format_html("</u> <small>({})</small>", address))
        else:
            yield token


def _html(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)


def _colour(code: str, language: str = "") -> str:
    name = _aliases().get(language)
    if not name or max(map(len, code.split("\n"))) > LONGEST_CODE_LINE:
        return escape(code)
    return highlight(code, _lexer(name), HtmlFormatter(nowrap=True, classprefix="hl-"))


@cache
def _aliases() -> dict[str, str]:
    known = (aliases for _, aliases, *_ in get_all_lexers(plugins=False) if LANGUAGES.intersection(aliases))
    return {alias: aliases[0] for aliases in known for alias in aliases}


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name)
