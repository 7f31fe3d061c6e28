"""Studies of chats, documents, clips and images, with the files that they need."""

import io
import json
import struct
import wave
import zipfile
import zlib

from evaluation.studies.launch import launch_study
from tests.factories import UNSCREENED, sentences
from tests.studies.making import make

SYSTEMS = ("alpha", "bravo")


def launched(files, file, systems=SYSTEMS, **config):
    """A running study whose systems are all in `file`, or each in its own if that has {} in its name."""
    listed = [{"name": name, "file": file.format(name)} for name in systems]
    study = make(files, systems=listed, **{"screening": UNSCREENED} | config)
    launch_study(study)
    return study


def jsonl(rows):
    return "\n".join(map(json.dumps, rows))


def chat(*turns, system=None):
    """Messages by the user and the assistant in turn."""
    said = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(turns)]
    return [{"role": "system", "content": system}] * bool(system) + said


def pair(first, second, source="", **display):
    row = {"id": 1, "alpha": first, "bravo": second, "source": source}
    shown = {"source_file": "t.jsonl", "source_column": "source"} if source else {}
    options = {"sentences": shown, "display": {"show_source": bool(source)} | display}
    return {"t.jsonl": jsonl([row, row | {"id": 2}])}, options


def articles(count, length):
    """Rows whose texts end in their document's and their own number, as in (2.0)."""
    plain = iter(sentences(count * length))
    for document in range(count):
        for at in range(length):
            text = f"{next(plain)[:-1]} ({document}.{at})."
            outputs = {
                name: f"{word} {text.lower()}" for name, word in zip(SYSTEMS, ("So", "Then"), strict=True)
            }
            yield {
                "doc_id": f"article{document}",
                "source": f"Quelle ({document}.{at})",
                "reference": text,
                **outputs,
            }


def clip(level=0, seconds=0.3):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes([128, 128 + level]) * int(4000 * seconds))
    return file.getvalue()


def image(shade=0, size=8):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    pixels = zlib.compress((b"\0" + bytes([shade]) * size) * size)
    header = struct.pack(">IIBBBBB", size, size, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def recordings(count=3, make=clip, ending="wav"):
    return {
        f"{name}/take{at}.{ending}": make(10 * index + at)
        for index, name in enumerate(SYSTEMS)
        for at in range(1, count + 1)
    }
