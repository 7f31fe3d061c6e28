"""The errors that other tools' files mark, as a column of what `write_spans` writes."""

import json
import re

from regen_core.stats.common.columns import Ints
from regen_core.stats.importing.frame import CodedColumn, Frame, combine
from regen_core.text.spans import Span, write_spans

SPANS = "(spans)"


def read_mqm_marks(frame: Frame) -> Frame:
    """Find each row's error, which stands between <v> and </v> in the target, unless it is an omission."""

    def read(target: str, category: str, severity: str) -> str:
        found = re.search("<v>(.*?)(?:</v>|$)", target, re.DOTALL)
        start, end = (found.start(), found.start() + len(found[1])) if found else (None, None)
        return write_spans([Span(start, end, severity.lower(), category)])

    return frame.assign({SPANS: combine(read, frame.get("target"), frame["category"], frame["severity"])})


def read_appraise_marks(frame: Frame) -> Frame:
    """Read `errorSpans`, in which an error's last character is `end_i`, and an omission is at "missing"."""

    def read(cell: str) -> str:
        try:
            return write_spans(map(_appraise_span, json.loads(cell)))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return ""

    if "errorSpans" not in frame:
        return frame
    spans = frame["errorSpans"].map(read)
    if unread := int((frame["errorSpans"].test(bool) & ~spans.test(bool)).sum()):
        frame = frame.note(f"Rows whose error spans cannot be read give only their score: {unread:,}.")
    return frame.assign({SPANS: spans})


def _appraise_span(error: dict[str, str]) -> Span:
    kind = error.get("error_type") or ""
    start, end = (
        (None, None)
        if error["start_i"] == "missing"
        else sorted(abs(int(error[key])) for key in ("start_i", "end_i"))
    )
    category = "/".join(kind) if isinstance(kind, list) else str(kind)
    return Span(start, None if end is None else end + 1, error["severity"].lower(), category)


def join_spans(spans: CodedColumn, groups: Ints) -> CodedColumn:
    """Return one list of errors for each group of rows, by the group's number."""
    joined: list[list[str]] = [[] for _ in range(groups.max(initial=-1) + 1)]
    for at, written in zip(groups.tolist(), spans, strict=True):
        joined[at].append(written[1:-1])
    return CodedColumn.of(f"[{', '.join(sorted(filter(None, each)))}]" for each in joined)
