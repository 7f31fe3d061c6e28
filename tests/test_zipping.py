import io
import zipfile

from regen_core.zipping import read_blocks, stream_zip


def test_a_zip_is_sent_before_its_later_files_are_asked_for():
    asked, contents = [], {"größe.txt": b"ab" * 1_500_000, "empty": b""}

    def files():
        for name, content in contents.items():
            asked.append(name)
            yield name, read_blocks(io.BytesIO(content))

    blocks = stream_zip(files(), fast=True)
    first = next(blocks)
    assert first.startswith(b"PK") and asked == ["größe.txt"]
    with zipfile.ZipFile(io.BytesIO(first + b"".join(blocks))) as zipped:
        assert {name: zipped.read(name) for name in zipped.namelist()} == contents
        assert {entry.date_time[0] for entry in zipped.infolist()} == {1980}
