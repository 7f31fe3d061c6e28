"""Whether the disks that hold the site's data can take more."""

import os
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection

# About what a few answers add to SQLite's log.
PROBE_BYTES = 256 << 10


def data_folders() -> list[Path]:
    """Return the folders that the site writes to. A PostgreSQL server's disk is out of sight."""
    folders = {settings.REGEN_HOME, Path(settings.MEDIA_ROOT)}
    if connection.vendor == "sqlite":
        folders.add(Path(connection.settings_dict["NAME"]).resolve().parent)
    return sorted(filter(Path.is_dir, folders))


def write_failure() -> str | None:
    """Say which folder cannot be written to, if any. A real write also meets quotas and read-only disks."""
    for folder in data_folders():
        try:
            with tempfile.TemporaryFile(dir=folder) as probe:
                probe.write(os.urandom(PROBE_BYTES))
        except OSError as error:
            return f"Nothing can be saved in {folder}: {error.strerror}."
    return None
