"""Saved realisers: gzip of one line of JSON, followed for `best` by its weights as little-endian half floats.

Loading one parses data and runs no code.
"""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regen_core.errors import InputError
from regen_core.saving import replacing
from regen_core.text.files import Source, iter_bytes, name_of
from regen_core.text.limits import IN_MEMORY
from regen_core.trees.best.model import COLUMNS, BestModel
from regen_core.trees.paper import PaperModel
from regen_core.trees.realiser import COLUMN_NAMES, DEFAULT_MODEL, MODELS, TAGS, Realiser

VERSION = 1

_FORMAT = "regen-realiser"
_START = json.dumps({"format": _FORMAT})[:-1].encode()
_HALF = np.dtype("<f2")


def save_realiser(realiser: Realiser, path: str | Path) -> None:
    """Save the model, whole or not at all. The same model always gives the same bytes."""
    scorer = realiser._scorer
    words, weights = (
        (scorer.words, scorer.weights) if isinstance(scorer, BestModel) else (scorer, np.empty(0))
    )
    header = {"format": _FORMAT, "version": VERSION, "model": realiser.model, "tags": realiser.tags}
    header |= {"columns": realiser.columns, "rows": len(weights), "counts": words.counts}
    content = json.dumps(header).encode() + b"\n" + weights.astype(_HALF).tobytes()
    with replacing(Path(path), make_folder=True) as file:
        file.write(gzip.compress(content, compresslevel=1, mtime=0))


def load_realiser(source: Source) -> Realiser:
    name, blocks = name_of(source), iter_bytes(source, limits=IN_MEMORY)
    if not (start := next(blocks, b"")).startswith(_START):
        raise InputError("This is not a saved realiser.", "Make one with `regen realise --save`.", name)
    line, _, weights = b"".join([start, *blocks]).partition(b"\n")
    try:
        header = json.loads(line)
        if header["version"] == VERSION:
            return _restore(header, weights)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            "The saved realiser is damaged.", "Copy it again, or train it again.", name
        ) from None
    cause = f"The realiser is saved in version {header['version']} of the format, and Regen reads {VERSION}."
    raise InputError(cause, "Upgrade Regen, or train it again.", name)


def _restore(header: dict[str, Any], weights: bytes) -> Realiser:
    model, tags, columns, counts = (header[key] for key in ("model", "tags", "columns", "counts"))
    times = (count for table in counts.values() for row in table.values() for count in row.values())
    if model not in MODELS or tags not in TAGS or not COLUMN_NAMES.keys() >= set(columns):
        raise ValueError("unknown name")
    if not all(isinstance(count, int) and 0 < count < 2**53 for count in times):
        raise ValueError("bad count")
    if model != DEFAULT_MODEL:
        return Realiser(model, tags, tuple(columns), PaperModel(model, counts))
    scorer = BestModel(_restore_weights(weights, header["rows"]), PaperModel("sentential", counts))
    return Realiser(model, tags, tuple(columns), scorer)


def _restore_weights(content: bytes, rows: int) -> NDArray[np.float32]:
    weights = np.frombuffer(content, dtype=_HALF).reshape(rows, COLUMNS).astype(np.float32)
    if rows < 2 or rows & (rows - 1) or not np.isfinite(weights).all():
        raise ValueError("bad weights")
    return weights
