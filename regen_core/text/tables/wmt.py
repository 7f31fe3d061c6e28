"""WMT's test sets as tables: a row for each segment, and a column for the source and each translation.

Up to 2020 they are SGML, in which each `<doc docid sysid>` is one system's. Since 2021 they are XML, in
which a `<doc id>` holds `<src>`, `<ref translator>` and `<hyp system>`. The SGML leaves `&` and `<` bare,
so no XML parser takes it; one scan for the few tags that matter reads both, and expands no user's entities.
"""

import html
import re
from collections.abc import Iterator

from regen_core.errors import InputError
from regen_core.text.limits import Limits
from regen_core.text.tables.table import TableStream

START = re.compile(
    r"\s*(?:<[?!][^>]*>\s*)*+<(?:dataset|mteval|srcset|refset|tstset|doc)\b[^<>]*>\s*<", re.IGNORECASE
)
_TAG = re.compile(r"<(srcset|refset|tstset|doc|src|ref|hyp|supplemental|seg)\b([^<>]*)>", re.IGNORECASE)
_SEGMENT_EDGE = re.compile(r"</seg\s*>|(<seg\b)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")
_ENTITY = re.compile(r"<!\[CDATA\[([^\]]*+)\]\]>|&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")

#: A segment's line, what is known of its document, its column and its text.
Segment = tuple[int, dict[str, str], str, str]


def read_wmt(text: str, name: str, limits: Limits) -> TableStream:
    """Read a test set. A row's id is its document's and its segment's, as in `bbc.381790:2`."""
    rows: dict[str, tuple[int, dict[str, str]]] = {}
    header = {"id": None}
    for line, about, column, segment in _segments(text, name):
        _, cells = rows.setdefault(about["id"], (line, about))
        if column in cells:
            cause = f"The segment {about['id']} of “{column}” is given twice."
            raise InputError(cause, "Give each segment of a document its own id.", name, line)
        cells[column] = segment
        header |= dict.fromkeys([*about, column])
        limits.check_rows(len(rows), name, line)
        limits.check_columns(len(header), name, line)
    if not rows:
        cause = "This is not a WMT test set: it has no <seg> elements."
        raise InputError(cause, "Save the texts one a line, or as CSV or JSON.", name)
    squared = ((line, [cells.get(title, "") for title in header]) for line, cells in rows.values())
    return TableStream(name=name, header=list(header), rows=squared)


def _segments(text: str, name: str) -> Iterator[Segment]:
    line, at, count = 1, 0, 0
    found: dict[str, dict[str, str]] = {"doc": {}}
    part = "tstset"
    for tag in _TAG.finditer(text):
        if tag.start() < at:
            continue
        line, at = line + text.count("\n", at, tag.start()), tag.start()
        kind = tag[1].lower()
        found[kind] = {key.lower(): _unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(tag[2])}
        if kind == "doc":
            count = 0
        elif kind != "seg":
            part, count = kind, 0
        else:
            body, count = _body(text, tag, name, line), count + 1
            about = _describe(found["doc"], found["seg"].get("id", str(count)))
            yield line, about, _column(part, found.get(part, {}) | found["doc"]), _unescape(body).strip()
            line, at = line + tag[0].count("\n") + body.count("\n"), tag.end() + len(body)


def _body(text: str, tag: re.Match[str], name: str, line: int) -> str:
    if tag[2].endswith("/"):
        return ""
    end = _SEGMENT_EDGE.search(text, tag.end())
    if not end or end[1]:
        raise InputError("The segment is not closed.", "End it with </seg>.", name, line)
    return text[tag.end() : end.start()]


def _describe(document: dict[str, str], segment: str) -> dict[str, str]:
    name = document.get("docid") or document.get("id")
    return ({"id": f"{name}:{segment}", "document": name} if name else {"id": segment}) | {
        each: document[each] for each in ("domain", "genre", "testsuite") if each in document
    }


def _column(part: str, attributes: dict[str, str]) -> str:
    if part in ("src", "srcset"):
        return "source"
    if part == "supplemental":
        return f"supplemental.{attributes.get('type', '')}".rstrip(".")
    who = next(
        (attributes[key] for key in ("translator", "system", "refid", "sysid") if key in attributes), ""
    )
    if part in ("ref", "refset"):
        return "reference" if who in ("", "ref") else f"reference.{who}"
    return who or "output"


def _unescape(text: str) -> str:
    """Undo XML's escapes only. `html.unescape` alone would also change `?a=1&copy=2`."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]) if match[1] is None else match[1], text)
