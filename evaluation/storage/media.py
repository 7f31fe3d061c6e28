"""Finding a study's clips and images, which stay in the zips that they came in."""

from functools import lru_cache

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.urls import reverse

from evaluation.models import Study, StudyFile
from evaluation.storage.files import open_file
from regen_core.text.files import Upload
from regen_core.text.media import content_type, list_files, open_zip, reference


def media_zips(study: Study) -> QuerySet[StudyFile]:
    return study.files.filter(name__iendswith=".zip").order_by("name")


def read_file(zips: QuerySet[StudyFile], text: str) -> bytes | None:
    """Return the bytes of the file that a text stands for, if one of the zips has it."""
    for stored in zips:
        if member := _members(str(stored.file.name)).get(text):
            with open_file(stored) as source, open_zip(source) as archive:
                return archive.read(member)
    return None


def media_path(slug: str, text: str) -> str:
    """Return the address at which the study's own people get the file."""
    return reverse("study-media", args=[slug, text])


@lru_cache(maxsize=16)
def _members(path: str) -> dict[str, str]:
    """Index a zip's members by their references. What is stored under a path never changes."""
    with default_storage.open(path, "rb") as file, open_zip(Upload(path, file)) as archive:
        return {reference(each): each.filename for each in list_files(archive) if content_type(each.filename)}
