"""Writing the archive for reproduction: a zip whose manifest holds the SHA-256 of every other file in it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import chain

from regen_core import __version__
from regen_core.stats.importing.archive import DESIGN, FORMAT, JUDGEMENTS, MANIFEST
from regen_core.zipping import stream_zip

__all__ = ["DESIGN", "JUDGEMENTS", "write_archive"]


def write_archive(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Make a zip of the named files and their manifest, as it is sent."""
    digests: dict[str, str] = {}

    def hashed(name: str, blocks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for block in blocks:
            digest.update(block)
            yield block
        digests[name] = digest.hexdigest()

    def manifest() -> Iterator[bytes]:
        yield json.dumps({"format": FORMAT, "regen": __version__, "sha256": digests}, indent=1).encode()

    members = ((name, hashed(name, blocks)) for name, blocks in files)
    return stream_zip(chain(members, [(MANIFEST, manifest())]))
