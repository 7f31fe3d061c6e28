"""A study as study.toml and its files, from which it can be made again."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import tomli_w

from evaluation.models import Study
from evaluation.reports.exports import Export
from evaluation.studies.config import parse_config
from evaluation.studies.storage import open_file


def study_toml(study: Study) -> str:
    data = parse_config(study.config).to_dict()
    systems = data.pop("systems")
    # Written one by one, because tomli_w would fold short systems into a single hard-to-edit list.
    blocks = [f"[[systems]]\n{tomli_w.dumps({'name': system['name'], **system})}" for system in systems]
    return "\n".join([tomli_w.dumps(data), *blocks])


def export_bundle(study: Study) -> Export:
    return Export(f"{study.slug}.zip", "application/zip", study_bundle(study))


def study_bundle(study: Study) -> Iterator[bytes]:
    """A zip, made as it is sent, so that a large model is never held in memory."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("study.toml", study_toml(study))
        for stored in study.files.filter(name__in=parse_config(study.config).file_kinds()).order_by("name"):
            with open_file(stored) as source, archive.open(stored.name, "w", force_zip64=True) as member:
                while block := source.file.read(1 << 20):
                    member.write(block)
                    yield sink.drain()
    yield sink.drain()


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self._blocks: list[bytes] = []

    def write(self, block: Any) -> int:
        self._blocks.append(bytes(block))
        return len(block)

    def drain(self) -> bytes:
        blocks, self._blocks = self._blocks, []
        return b"".join(blocks)
