"""Results as a LaTeX document that compiles as it is, and whose booktabs tables can be pasted one by one."""

import re
import unicodedata

from regen_core.report.finding import describe_finding
from regen_core.report.table import SCIENTIFIC, Table
from regen_core.report.tables import build_tables
from regen_core.report.wording import Results, all_notes, describe_sample

__all__ = ["escape_latex", "render_latex"]

#: A float cannot break across pages, so longer tables become a longtable.
LONGEST_FLOAT = 36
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
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "…": r"\dots{}",
}
PREAMBLE = r"""% Compiles as it is. To paste a table into a paper, load booktabs and graphicx (or longtable).
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,iftex,longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\else\usepackage{fontspec}\fi
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\setlength{\belowcaptionskip}{1ex}\sloppy"""


def escape_latex(text: str) -> str:
    """The text on one line, printing as itself."""
    plain = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text)).split())
    unjoined = re.sub(r"([-',])(?=\1)", "\\1\0", plain)  # Doubled, these would join into another sign.
    return "".join(ESCAPES.get(character, character) for character in unjoined).replace("\0", "{}")


def render_latex(results: Results, *, title: str = "", methods: str = "") -> str:
    signature = escape_latex(results["signature"])
    blocks = [
        f"\\section*{{{escape_latex(title or 'Results')}}}",
        escape_latex(f"{describe_finding(results)} {describe_sample(results)}."),
        *map(escape_latex, all_notes(results)),
        f"\\paragraph{{Methods}} {escape_latex(methods)}" if methods else "",
        f"Signature: \\texttt{{{signature.replace(ESCAPES['|'], ESCAPES['|'] + _BREAK)}}}",
        *(_lay_out(table, " ".join(results["signature"].split())) for table in build_tables(results)),
    ]
    body = "\n\n".join(filter(None, blocks))
    return "\n".join([PREAMBLE, *_stand_ins(body), r"\begin{document}", "", body, "", r"\end{document}", ""])


_BREAK = r"\allowbreak{}"


def _stand_ins(body: str) -> list[str]:
    """pdfLaTeX stops at a character that it has no font for. These print as their code point instead."""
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
    return escape_latex(cell).replace("--", "\0").replace("-", "$-$").replace("\0", "--")


def _lay_out(table: Table, signature: str) -> str:
    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    headings = " & ".join(escape_latex(column.heading) for column in table.columns)
    head = [r"\toprule", rf"{headings} \\", r"\midrule"]
    writers = [_number if column.numeric else escape_latex for column in table.columns]
    rows = [" & ".join(write(cell) for write, cell in zip(writers, row, strict=True)) for row in table.rows]
    body = [*(rf"{row} \\" for row in rows), r"\bottomrule"]
    caption = rf"\caption{{{escape_latex(table.caption)}}}\label{{tab:{table.key}}}"
    if len(rows) > LONGEST_FLOAT:
        lines = [
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
            r"\setlength{\LTleft}{-2cm plus 1fill}\setlength{\LTright}{\LTleft}",
            rf"\begin{{longtable}}{{{alignment}}}",
            rf"{caption} \\",
            *[*head, r"\endfirsthead", *head, r"\endhead", *body],
            r"\end{longtable}\endgroup",
        ]
    else:
        lines = [
            r"\begin{table}[htbp]\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *[rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\end{tabular}}"],
            caption,
            r"\end{table}",
        ]
    return "\n".join([f"% {table.title}. Signature: {signature}", *lines])
