"""The first joined rows of a study's files, and how each column was read."""

from dataclasses import dataclass

from evaluation.studies.inputs.materials import Materials, Part
from evaluation.studies.inputs.titles import Role

ROWS_SHOWN = 3
CHARACTERS = 200
_HEADINGS = {Role.SOURCE: "Source", Role.ORIGINAL: "Original", Role.TAG: "Tag", Role.DOCUMENT: "Document"}


@dataclass(frozen=True)
class Preview:
    """`readings` says by heading where a column comes from. `rows` has each sentence's texts by its id."""

    sentences: int
    headings: list[str]
    readings: list[str]
    rows: dict[str, list[str]]

    def lines(self) -> list[str]:
        """Return the preview as text for a terminal."""
        lines = [f"{heading}: {reading}" for heading, reading in self.described()]
        for key, cells in self.headed():
            lines += [f"Sentence {key}", *(f"  {name}: {_one_line(text)}" for name, text in cells)]
        return lines

    def described(self) -> list[tuple[str, str]]:
        return list(zip(self.headings, self.readings, strict=True))

    def headed(self) -> list[tuple[str, list[tuple[str, str]]]]:
        return [(key, list(zip(self.headings, texts, strict=True))) for key, texts in self.rows.items()]


def preview_rows(materials: Materials) -> Preview:
    """Show the first sentences that the last system has outputs for, since it may have few."""
    parts = sorted(materials.parts, key=lambda part: part.role not in (Role.SOURCE, Role.DOCUMENT))
    last = parts[-1].joined.texts if parts else []
    shown = [at for at, text in enumerate(last) if text][:ROWS_SHOWN]
    return Preview(
        sentences=len(materials.keys),
        headings=[part.system or _HEADINGS[part.role] for part in parts],
        readings=[_describe(part, parts) for part in parts],
        rows={materials.keys[at]: [_cut(part.joined.texts[at]) for part in parts] for at in shown},
    )


def _describe(part: Part, parts: list[Part]) -> str:
    column, how = part.joined.column, part.joined.how
    where = [column.file, column.title and f"column {column.title}", "“" in column.unit and column.unit]
    siblings = [each for each in parts if each.joined.column.file == column.file]
    if any(not each.joined.how and each.joined.column.lines == column.lines for each in siblings):
        how = ""  # These are the very rows that set the order.
    text = ", ".join(each for each in where if each) + (f", matched {how}." if how else ".")
    if part is not siblings[0]:
        return text
    used = {each.joined.column.title for each in siblings}
    unused = ", ".join(title for title in column.others if title not in used and f"“{title}”" not in how)
    return " ".join([text, *column.notes, *([f"Not shown: {_cut(unused)}."] if unused else [])])


def _cut(text: str) -> str:
    return text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]}…"


def _one_line(text: str) -> str:
    """Drop control characters, which a terminal would obey."""
    plain = "".join(each if each.isprintable() else " " for each in text)
    return plain if len(plain) <= 90 else f"{plain[:90]}…"
