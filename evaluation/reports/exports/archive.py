"""What goes into a study's archive for reproduction."""

import hashlib
import io
import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import IO, Any

from evaluation.judging.observations import CHUNK, Answer
from evaluation.judging.rules import asked_in
from evaluation.judging.wording import frozen_wording
from evaluation.models import Output, Study, System
from evaluation.reports.bundle import read_stored, study_toml, withheld_file
from evaluation.reports.disclosure import Disclosure
from evaluation.reports.exports.answers import comment_table, disclosed_answers, judgement_table, written_in
from evaluation.reports.exports.datasheet import render_datasheet
from evaluation.reports.methods import describe_methods
from evaluation.reports.model_judges import export_model_answers, model_rows
from evaluation.reports.results import study_design
from evaluation.reports.word_order import ordered_bags
from evaluation.storage.media import media_zips
from regen_core.report import FORMATS, render
from regen_core.report.prose.wording import Results, marks
from regen_core.report.writers.archive import DESIGN, JUDGEMENTS
from regen_core.report.writers.markdown import escape_markdown
from regen_core.report.writers.rows import write_csv, write_jsonl
from regen_core.stats import analyse
from regen_core.stats.importing.archive import read_rows
from regen_core.stats.models.tables import MODEL_JUDGEMENTS, with_models, write_model_rows

File = tuple[str, Iterable[bytes]]

CONTENTS = """To compute every result again, run `regen analyse` on this zip or its unpacked folder.
Add `--json` for `results.json`, or `--format ranking-pdf` for a plot.

| File | What it holds |
|---|---|
| `report.html`, `tables.tex`, `results.json` | The results |
| `methods.md` | A methods paragraph |
| `datasheet.md` | The Human Evaluation Datasheet, as far as the study's records go |
| `judgements.csv` | Every answer, counted or not, and why. A text that looks like a formula gets a `'`. |
| `comments.csv` | Comments and post-edits, if the study asked for any |
| `model-judgements.jsonl`, `model-answers.jsonl` | Any models' answers, and their prompts and replies |
| `design.json` | What the analysis needs besides that table; with word order, the sentences that count |
| `study.toml`, `rules.json` | The configuration, and the wording and screening frozen at launch |
| `wording.json` | Every string of judges' pages, as frozen at launch, under its English id |
| `sentences.jsonl`, `outputs.jsonl` | The sample, and each output as shown, with the SHA-256 of its UTF-8 |
| `gold.jsonl` | The quiz and gold questions that were asked, with their answers, unless withheld |
| `inputs.jsonl` | The size and SHA-256 of each file and model that the study was made from |
| `media/` | The zips of clips and images, if the study has any |
| `manifest.json` | The SHA-256 of each file here |"""


def archive_files(study: Study, disclosure: Disclosure) -> Iterator[File]:
    """Yield each file. The answers are read once, so the files agree even while judges are at work."""
    design = study_design(study)
    with tempfile.TemporaryFile() as spool:
        for answer in disclosed_answers(study, disclosure):
            pickle.dump(tuple(answer), spool)
        if design.word_order:
            design = replace(design, word_order=ordered_bags(study, _replay(spool)))
        header, rows = judgement_table(study, _replay(spool))
        people, by_models = (
            read_rows(dict(zip(header, row, strict=True)) for row in rows),
            list(model_rows(study)),
        )
        results = analyse(*with_models(people, design, by_models))
        yield "README.md", [_readme(study, results, disclosure).encode()]
        tables = {JUDGEMENTS: judgement_table}
        if written_in(asked_in(study)):
            tables["comments.csv"] = comment_table
        for name, table in tables.items():
            yield name, write_csv(*table(study, _replay(spool), identities=disclosure.identities))
    if by_models:
        yield MODEL_JUDGEMENTS, write_model_rows(by_models)
        yield "model-answers.jsonl", export_model_answers(study, disclosure)
    yield DESIGN, _json(design.to_dict())
    methods = describe_methods(study, results)
    for format in ("json", "html", "latex"):
        yield FORMATS[format].suffix, [render(results, format, title=study.title, methods=methods)]
    yield "methods.md", [f"{escape_markdown(methods)}\n".encode()]
    yield "datasheet.md", [render_datasheet(study, results).encode()]
    yield "study.toml", [study_toml(study, disclosure).encode()]
    yield "rules.json", _json(disclosure.settings(study.rules))
    if wording := frozen_wording(study.token):
        yield "wording.json", _json(asdict(wording))
    yield from _materials(study, disclosure)


def _replay(spool: IO[bytes]) -> Iterator[Answer]:
    end = spool.seek(0, io.SEEK_END)
    spool.seek(0)
    while spool.tell() < end:
        yield Answer(*pickle.load(spool))


def _json(data: Any) -> list[bytes]:
    return [json.dumps(data, ensure_ascii=False, indent=1).encode(), b"\n"]


def _readme(study: Study, results: Results, disclosure: Disclosure) -> str:
    privacy = "Judges appear under pseudonyms."
    if disclosure.parts:
        privacy = f"**This archive holds {' and '.join(disclosure.parts)}. Do not publish it.**"
    if not disclosure.shows_gold(study):
        privacy += " The quiz and gold questions are withheld, since judges may yet meet them."
    blocks = [
        f"# {escape_markdown(study.title)}",
        " ".join([*(f"**{mark}.**" for mark in marks(results)), privacy]),
        CONTENTS,
        f"Signature: {escape_markdown(results['signature'])}\n",
    ]
    return "\n\n".join(blocks)


def _materials(study: Study, disclosure: Disclosure) -> Iterator[File]:
    columns = ["text", "source", "tag", *["document"] * study.items.filter(document__gt="").exists()]
    items = study.items.filter(sampled=True).order_by("position").values_list("key", *columns)
    yield "sentences.jsonl", write_jsonl(["item", *columns], items.iterator(CHUNK))
    yield "outputs.jsonl", write_jsonl(["system", "item", "text", "sha256", "details"], _outputs(study))
    gold = study.gold.filter(assignments__isnull=False).distinct().order_by("id")
    if not disclosure.shows_gold(study):
        gold = gold.none()
    columns = ["contents", "expected", "source", "automatic"]
    yield "gold.jsonl", write_jsonl(["item", *columns], gold.values_list("key", *columns))
    columns = ["name", "kind", "size", "sha256"]
    yield "inputs.jsonl", write_jsonl(columns, study.files.order_by("name").values_list(*columns))
    for stored in media_zips(study).exclude(name=withheld_file(study, disclosure) or ""):
        yield f"media/{stored.name}", read_stored(stored)


def _outputs(study: Study) -> Iterator[tuple[Any, ...]]:
    outputs = Output.objects.filter(system__study=study, item__sampled=True)
    outputs = outputs.exclude(system__status=System.Status.PROPOSED)
    rows = outputs.order_by("system__position", "item__position").values_list(
        "system__name", "item__key", "text", "details"
    )
    for system, item, text, details in rows.iterator(CHUNK):
        yield system, item, text, hashlib.sha256(text.encode()).hexdigest(), details
