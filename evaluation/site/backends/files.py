"""The store of uploads and trained models."""

from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage

from regen_core.saving import is_disk_full, sync


class DurableStorage(FileSystemStorage):
    def _save(self, name: str, content: Any) -> str:
        """Put the file on the disk before a row can name it. One that did not fit is removed."""
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            for path in (name, *Path(name).parents):
                sync(Path(self.path(str(path))))
            sync(Path(self.location).parent)
        except OSError as error:
            if is_disk_full(error):
                self.delete(name)
            raise
        return name
