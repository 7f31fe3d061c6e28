"""Studies made from files held in memory."""

import io
from pathlib import Path

from evaluation.config.study import parse_config
from evaluation.models import Output
from evaluation.studies.creation import create_study
from regen_core.text.files import Upload

EXAMPLE = Path(__file__).parents[2] / "fixtures" / "example"
CORPUS = (EXAMPLE.parent / "corpus.txt").read_text()


def uploads(files):
    as_bytes = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return {name: Upload(name, io.BytesIO(content)) for name, content in as_bytes.items()}


def make(files, **config):
    config.setdefault("systems", [{"name": name, "file": f"{name}.txt"} for name in "ab"])
    return create_study(parse_config({"slug": "s", **config}), uploads(files))


def make_ordering(sentences=30, **config):
    """Two 2-gram systems, whose solver needs no compiling."""
    systems = [
        {"name": name, "corpus": "corpus.txt", "order": 2, "solver": "nearest", "beam": beam}
        for name, beam in (("greedy", 1), ("wide", 20))
    ]
    files = {"corpus.txt": CORPUS, "s.txt": "\n".join(CORPUS.splitlines()[:sentences])}
    return make(files, sentences={"file": "s.txt"}, **{"systems": systems, **config})


def outputs_of(study):
    """Each sampled sentence's id, with its outputs in the order of the systems."""
    rows = Output.objects.filter(system__study=study).order_by("item__position", "system__position")
    found = {}
    for key, text in rows.values_list("item__key", "text"):
        found.setdefault(key, []).append(text)
    return found
