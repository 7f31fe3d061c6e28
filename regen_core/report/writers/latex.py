"""Results as a LaTeX document that compiles as it is, and whose booktabs tables can be pasted one by one."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence

from regen_core.report.prose.finding import describe_finding
from regen_core.report.prose.wording import Results, all_notes, describe_sample
from regen_core.report.tables.building import build_tables
from regen_core.report.tables.table import SCIENTIFIC, ReportTable

__all__ = ["escape_latex", "render_latex"]

#: A float cannot break across pages, so a table of more lines than this becomes a longtable.
LONGEST_FLOAT = 36
#: Nor can a row, so a cell of more lines than this loses its middle.
LONGEST_CELL = 20
# Widths are in ems. Each size of type has the page's width, and the least that it may wrap names to.
SIZES = [("normalsize", 48, 16), ("footnotesize", 56, 8), ("scriptsize", 60, 3)]
COLUMN_GAP, NARROWEST_COLUMN, LONGEST_WORD = 0.8, 2.5, 15
ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as arguments of the line break or rule before them.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "'": r"\textquotesingle{}",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "…": r"\dots{}",
}
#: TeX's fonts join each of these into another sign: a question mark and an opening quote into ¿, say.
LIGATURES = {"--", "``", "''", ",,", "!`", "?`"}
PREAMBLE = r"""% Compiles as it is. To paste a table into a paper, load booktabs and graphicx (or longtable).
\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs,float,graphicx,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\else\usepackage{fontspec}\fi
\floatplacement{table}{H}\setlength{\LTcapwidth}{\textwidth}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\setlength{\belowcaptionskip}{1ex}\sloppy"""


def escape_latex(text: str, longest_word: float = LONGEST_WORD) -> str:
    """Return the text on one line, printing as itself. A word of more than `longest_word` ems may break."""
    return " ".join(_breakable(word, longest_word) for word in _plain(text).split())


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text)).split())


def _breakable(word: str, longest: float) -> str:
    """Let a long word break after its punctuation, and anywhere in a part that is still too long."""
    if _width(word) <= longest:
        return _escape(word)
    parts = re.findall(r"\w[^\W_]*\W*|\W+", word)
    return r"\allowbreak{}".join(
        _escape(part) if _width(part) <= longest else r"\penalty500{}".join(map(_escape, part))
        for part in parts
    )


def _escape(word: str) -> str:
    escaped = ""
    for character in re.sub(r"(?<=\w)'(?=\w)|(?<=s)'$", "’", word):
        code = ESCAPES.get(character, character)
        escaped += r"{\kern0pt}" * (escaped[-1:] + code[0] in LIGATURES) + code
    return escaped


def _width(text: str) -> float:
    """Return at least the ems that the text takes, in Latin Modern or as stand-ins."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in " .,:;![]'‘’|ijl":
        return 0.34
    if character.isascii():
        wide = character in "MWmw%@#&+<=>_"
        return 1.05 if character in "MW" else 0.85 if wide or character.isupper() else 0.56
    return 1.05 if "\xc0" <= character <= "\xff" or character in "–—−“”…" else 6


def render_latex(results: Results, *, title: str = "", methods: str = "") -> str:
    blocks = [
        f"\\section*{{\\raggedright {escape_latex(title or 'Results')}}}",
        _paragraph(f"{describe_finding(results)} {describe_sample(results)}."),
        *map(_paragraph, all_notes(results)),
        f"\\paragraph{{Methods}}\n{_paragraph(methods)}" if methods else "",
        f"{{\\raggedright Signature: \\texttt{{{escape_latex(results['signature'])}}}\\par}}",
        *(_lay_out(table, results["signature"]) for table in build_tables(results)),
    ]
    body = "\n\n".join(filter(None, blocks))
    return "\n".join([PREAMBLE, *_stand_ins(body), r"\begin{document}", "", body, "", r"\end{document}", ""])


def _paragraph(text: str) -> str:
    return textwrap.fill(escape_latex(text), 110, break_long_words=False, break_on_hyphens=False)


def _stand_ins(body: str) -> list[str]:
    """Declare each character that pdfLaTeX has no font for, and would stop at, to print as its code point."""
    codes = sorted({ord(character) for character in body if not character.isascii()})
    if not codes:
        return []
    lines = [
        rf"\ifcsname u8:\detokenize{{{chr(code)}}}\endcsname\else"
        rf"\DeclareUnicodeCharacter{{{code:04X}}}{{{{[U+{code:04X}]}}}}\fi"
        for code in codes
    ]
    note = (
        "% For other scripts than Latin, use XeLaTeX or LuaLaTeX and \\setmainfont with a font that has them."
    )
    return [note, r"\ifPDFTeX", *lines, r"\fi"]


def _number(cell: str) -> str:
    if SCIENTIFIC.search(cell):
        return "$" + SCIENTIFIC.sub(r"\1\\times10^{-\2}", cell).replace("<", "{<}") + "$"
    return escape_latex(cell.replace("-", "−"))


def _number_width(cell: str) -> float:
    return _width(cell) + 2 * bool(SCIENTIFIC.search(cell))


def _fit(table: ReportTable) -> tuple[str, list[float]]:
    """Return the largest type in which the table fits, and the width past which each column's text wraps."""
    bounds = []
    for column, *cells in zip(table.columns, *table.rows, strict=True):
        widest = max(map(_number_width if column.numeric else _width, map(_plain, cells)))
        least = max(widest if column.numeric else 0, NARROWEST_COLUMN)
        # The heading of a column of figures wraps before a name does.
        bounds.append((least, max(widest, _width(_plain(column.heading))), 0.6 if column.numeric else 1))
    for size, page, narrowest in SIZES:
        for cap in range(page, narrowest - 1, -1):
            widths = [max(least, min(most, cap * share)) for least, most, share in bounds]
            if sum(widths) + COLUMN_GAP * len(widths) <= page:
                return size, widths
    return "tiny", widths


def _text(cell: str, width: float, *, heading: bool = False, right: bool = False) -> str:
    """Return a cell of text, in a box of its own if it has to wrap."""
    cell = _plain(cell)
    if _width(cell) <= width:
        return escape_latex(cell, width)
    if _lines(cell, width) > LONGEST_CELL:
        kept = max(int(len(cell) * LONGEST_CELL / _lines(cell, width) / 2), 1)
        cell = f"{cell[:kept]}…{cell[-kept:]}"
    box = rf"\parbox[{'b' if heading else 't'}]{{{width:.1f}em}}"
    return rf"{box}{{\ragged{'left' if right else 'right'}\strut {escape_latex(cell, width)}\strut}}"


def _lines(cell: str, width: float) -> int:
    return math.ceil(_width(cell) / width)


def _row(table: ReportTable, cells: Sequence[str], widths: list[float], *, heading: bool = False) -> str:
    written = (
        _number(cell)
        if column.numeric and not heading
        else _text(cell, width, heading=heading, right=column.numeric)
        for column, cell, width in zip(table.columns, cells, widths, strict=True)
    )
    return " & ".join(written) + r" \\"


def _lay_out(table: ReportTable, signature: str) -> str:
    size, widths = _fit(table)
    headings = [column.heading for column in table.columns]
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    head = [r"\toprule", _row(table, headings, widths, heading=True), r"\midrule"]
    body = [*(_row(table, row, widths) for row in table.rows), r"\bottomrule"]
    label = re.sub(r"[^A-Za-z0-9-]", lambda match: f"{ord(match[0]):x}", table.key)
    caption = rf"\caption{{{escape_latex(table.caption)}}}\label{{tab:{label}}}"
    style = rf"\{size}\setlength{{\tabcolsep}}{{{COLUMN_GAP / 2}em}}"
    height = sum(max(map(_lines, row, widths)) for row in [headings, *table.rows])
    if height > LONGEST_FLOAT + 1:
        lines = [
            rf"\begingroup{style}",
            rf"\begin{{longtable}}{{{alignment}}}",
            rf"{caption} \\",
            *[*head, r"\endfirsthead", *head, r"\endhead", *body],
            r"\end{longtable}\endgroup",
        ]
    else:
        lines = [
            rf"\begin{{table}}\centering{style}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *[rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\end{tabular}}"],
            caption,
            r"\end{table}",
        ]
    return "\n".join([_plain(f"% {table.title}. Signature: {signature}"), *lines])
