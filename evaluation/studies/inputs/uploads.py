"""Files sent over HTTP, by a page or through the API."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest

from evaluation.config import limits
from evaluation.config.study import StudyConfig
from evaluation.storage.files import Files
from evaluation.studies.inputs.loading import holds_media, match_files, open_bundle, read_config
from regen_core.errors import InputError
from regen_core.text.files import Upload
from regen_core.text.limits import describe_size

TOO_LARGE = (
    f"The upload is larger than {describe_size(limits.UPLOAD_BYTES)}, the limit.",
    "Compress it with gzip, or make the study on the server with `regen study create`.",
)


def is_too_large(request: HttpRequest) -> bool:
    """Tell by the request's header, so that the answer comes before the body is read."""
    length = request.headers.get("Content-Length", "")
    return length.isdecimal() and int(length) > limits.UPLOAD_BYTES


def as_upload(file: UploadedFile) -> Upload:
    assert file.file is not None
    return Upload(file.name or "file", file.file)


def is_whole_study(upload: Upload) -> bool:
    return upload.name.lower().endswith((".toml", ".zip")) and not holds_media(upload)


@contextmanager
def open_sent_study(uploads: Sequence[Upload]) -> Iterator[tuple[StudyConfig, Files]]:
    """Open the study in a zip, or in a TOML file among the files that it names."""
    found = [upload for upload in uploads if is_whole_study(upload)]
    if len(found) != 1:
        cause = f"{len(found)} TOML or zip files were sent."
        raise InputError(cause, "Send one study.toml with its files, or one zip of them.")
    if found[0].name.lower().endswith(".zip"):
        with open_bundle(found[0].name, found[0].file) as study:
            yield study
    else:
        config = read_config(found[0])
        yield config, match_files(config, list(uploads))
