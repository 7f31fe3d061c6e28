"""Every file that a study can be downloaded as. The writers load on first use, as they need SciPy."""

from collections.abc import Iterator
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from evaluation.judging.rules import asked_in
from evaluation.models import Study
from evaluation.reports.disclosure import Disclosure
from evaluation.reports.download import Export
from evaluation.reports.exports.answers import (
    comment_table,
    disclosed_answers,
    judgement_table,
    marked_in,
    score_table,
    scored_in,
    span_table,
    written_in,
)
from evaluation.reports.exports.training import comparing_question, write_training
from regen_core.errors import InputError
from regen_core.report import FORMATS, Format, render
from regen_core.report.writers.rows import write_csv, write_jsonl

CSV, JSONL = "text/csv; charset=utf-8", "application/jsonl; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
#: The formats that hold single answers, and so can hold the judges' identities.
WITH_ANSWERS = {
    "csv": Format("judgements.csv", CSV),
    "jsonl": Format("judgements.jsonl", JSONL),
    "xlsx": Format("judgements.xlsx", XLSX, binary=True),
    "scores": Format("scores.csv", CSV),
    "spans": Format("spans.csv", CSV),
    "comments": Format("comments.csv", CSV),
    "model-answers": Format("model-answers.jsonl", JSONL),
    "archive": Format("archive.zip", "application/zip", binary=True),
}
EXPORTS = {
    **WITH_ANSWERS,
    "training": Format("training.jsonl", JSONL),
    **FORMATS,
    "datasheet": Format("datasheet.md", "text/markdown; charset=utf-8"),
}


def lacking_exports(study: Study) -> dict[str, str]:
    """Return the formats that the study's questions cannot fill, each with what it lacks."""
    asked = asked_in(study)
    needs = {
        "scores": (scored_in(asked), "asks for no ratings, full rankings or labels"),
        "spans": (marked_in(asked), "does not have judges mark errors"),
        "comments": (written_in(asked), "asks for no written answers"),
        "model-answers": (study.model_judges.exists(), "has no model judges"),
        "training": (comparing_question(asked), "does not have judges compare outputs on one screen"),
    }
    return {format: lack for format, (has, lack) in needs.items() if not has}


def list_plots(kinds: list[str]) -> dict[str, str]:
    """Return the title of each plot that questions of these kinds give."""
    bars = {"rating": "Scores given", "label": "Labels chosen"}
    if "word_order" in kinds:
        return {"ranking": "BLEU of people and systems"}
    plots = {"bars": bars.get(kinds[0], "Wins, ties and losses")} if kinds else {}
    if ranked := [kind for kind in kinds if kind != "label"]:
        matrix = "Systems by question" if ranked[0] == "rating" else "Preference matrix"
        plots |= {"ranking": "Ranking", "matrix": matrix}
    return plots


def export_study(
    study: Study, format: str = "csv", *, identities: bool = False, secrets: bool = False, actor: Any = None
) -> Export:
    """Return the study in one of `EXPORTS`. Identities and secrets are for admins, and are logged."""
    disclosure = Disclosure(identities=identities, secrets=secrets)
    check_export(study, format, disclosure, actor)
    chunks = _answers(study, format, disclosure) if format in WITH_ANSWERS else _summary(study, format)
    labels = "-simulated" * (study.simulated and "simulated" not in study.slug) + disclosure.label
    filename = f"{study.slug}{labels}-{EXPORTS[format].suffix}"
    disclosure.log(study, filename, actor)
    return Export(filename, EXPORTS[format].media_type, chunks)


def check_export(study: Study, format: str, disclosure: Disclosure, actor: Any) -> None:
    """Refuse an export that the study cannot give, or that the actor may not have."""
    disclosure.authorise(actor)
    if format not in EXPORTS:
        raise InputError(f"There is no format “{format}”.", f"Choose one of: {', '.join(EXPORTS)}.")
    if disclosure.parts and format not in WITH_ANSWERS:
        cause = f"The {format} format holds no {disclosure.parts[0]}."
        raise InputError(cause, f"Use {', '.join(WITH_ANSWERS)}.")
    if format in ("archive", "datasheet") and not study.launched_at:
        raise InputError(f"A draft has no {format}.", "Launch the study first.")
    if lack := lacking_exports(study).get(format):
        raise InputError(
            f"There is no {format} export: this study {lack}.", "Export csv for all its answers."
        )


def as_download(export: Export) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, export.filename),
        "Cache-Control": "private, no-store",
    }
    return StreamingHttpResponse(export.chunks, content_type=export.media_type, headers=headers)


def _answers(study: Study, format: str, disclosure: Disclosure) -> Iterator[bytes]:
    if format == "archive":
        from evaluation.reports.exports.archive import archive_files
        from regen_core.report.writers.archive import write_archive

        return write_archive(archive_files(study, disclosure))
    if format == "model-answers":
        from evaluation.reports.model_judges import export_model_answers

        return export_model_answers(study, disclosure)
    table = {"scores": score_table, "spans": span_table, "comments": comment_table}.get(
        format, judgement_table
    )
    header, rows = table(study, disclosed_answers(study, disclosure), identities=disclosure.identities)
    if format == "xlsx":
        from regen_core.report.writers.workbook import write_xlsx

        return write_xlsx(header, rows)
    return write_jsonl(header, rows) if format == "jsonl" else write_csv(header, rows)


def _summary(study: Study, format: str) -> Iterator[bytes]:
    if format == "training" and (question := comparing_question(asked_in(study))):
        return write_training(study, question)
    return iter([_report(study, format)])


def _report(study: Study, format: str) -> bytes:
    from evaluation.reports.exports.datasheet import render_datasheet
    from evaluation.reports.methods import describe_methods
    from evaluation.reports.results import study_results

    results = study_results(study)
    if format == "datasheet":
        return render_datasheet(study, results).encode()
    return render(results, format, title=study.title, methods=describe_methods(study, results))
