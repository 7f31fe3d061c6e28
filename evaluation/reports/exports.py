"""Every file that a study can be downloaded as."""

from collections.abc import Iterator
from dataclasses import dataclass

from evaluation.models import Study
from regen_core.errors import InputError
from regen_core.report import FORMATS, Format, render

TABLES = {
    "csv": Format("judgements.csv", "text/csv; charset=utf-8"),
}
EXPORTS = TABLES | FORMATS


@dataclass(frozen=True)
class Export:
    filename: str
    media_type: str
    chunks: Iterator[bytes]


def export_study(study: Study, format: str = "csv", *, identities: bool = False) -> Export:
    from evaluation.reports.answers import iter_answers
    from evaluation.reports.results import study_results
    from regen_core.report.rows import COLUMNS, write_csv

    if format not in EXPORTS:
        raise InputError(f"There is no format “{format}”.", f"Choose one of: {', '.join(EXPORTS)}.")
    if format == "csv":
        mark = {"simulated": True} if study.simulated else {}
        chunks = write_csv([*COLUMNS, *mark], ((*answer, *mark.values()) for answer in iter_answers(study)))
    else:
        chunks = iter([render(study_results(study), format, title=study.title)])
    name = f"{study.slug}{'-simulated' * study.simulated}-{EXPORTS[format].suffix}"
    return Export(name, EXPORTS[format].media_type, chunks)
