import bz2
import gzip
import io
import lzma
import os
from dataclasses import replace

import pytest

from regen_core.errors import InputError
from regen_core.text import files
from regen_core.text.files import Upload, read_lines, read_text
from regen_core.text.limits import IN_MEMORY

LINES = ["The café’s “open”.", "", "NA", "007", "  spaces stay  "]
TEXT = "\n".join(LINES) + "\n"


def upload(content):
    return Upload("mine.txt", io.BytesIO(content))


def refusal(content, **limits):
    with pytest.raises(InputError) as caught:
        read_lines(upload(content), limits=replace(IN_MEMORY, **limits))
    assert caught.value.file == "mine.txt"
    assert caught.value.mend
    return caught.value


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_every_way_of_saving_gives_the_same_lines(encoding, end, pack):
    content = pack(TEXT.replace("\n", end).encode(encoding))
    assert read_lines(upload(content)) == LINES
    assert read_text(upload(content)) == TEXT


@pytest.mark.parametrize("block", range(8, 30))
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_block_edges_change_nothing(monkeypatch, encoding, block):
    monkeypatch.setattr(files, "_BLOCK", block)
    assert read_lines(upload(("a\n" + TEXT).replace("\n", "\r\r\n").encode(encoding))) == ["a", *LINES]


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("", []),
        ("\n", [""]),
        ("a", ["a"]),
        ("a\n\n", ["a", ""]),
        ("a\u2028b\x0cc\x85d\x0be\rf\n", ["a\u2028b\x0cc\x85d\x0be\rf"]),
        ("\ufeffa\n\ufeffb\n", ["a", "b"]),
        ("a\r\n\x1a", ["a"]),
    ],
)
def test_what_counts_as_a_line(content, lines):
    assert read_lines(upload(content.encode())) == lines


def test_a_pipe_can_be_read():
    reading, writing = os.pipe()
    os.write(writing, gzip.compress(TEXT.encode()))
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert read_lines(Upload("stdin", pipe)) == LINES


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        ("déjà été\n".encode() + "café\n".encode("cp1252"), "mixes encodings", 2),
        (b"a long enough first line\nand the second has a \0 in it\n", "NUL", 2),
        (b"%PDF-1.7", "PDF", None),
        (gzip.compress(TEXT.encode())[:-9], "cut short", None),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(content, cause, line):
    error = refusal(content)
    assert any(word in error.cause for word in cause.split("|"))
    assert error.line == line


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ("Сегодня хорошая погода, и мы идём гулять.", "cp1251", "WINDOWS-1251"),
        ("今天天气很好，我们去公园散步吧。", "gbk", "GB18030"),
        ("Le café crème était déjà très froid.", "mac-roman", "MACROMAN"),
        ("1+1-2 +AGE- ~{ab~}", "ascii", "ASCII"),
    ],
)
def test_other_encodings_are_read_and_named(text, encoding, named):
    file = files.TextFile(upload(text.encode(encoding)), IN_MEMORY)
    assert (file.read(), file.encoding) == (text, named)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_after_a_megabyte(encoding):
    assert read_lines(upload(("plain text\n" * 100_000 + TEXT).encode(encoding)))[-5:] == LINES


def test_limits():
    assert refusal(b"a\n" + b"b" * 11, line_characters=10).line == 2
    assert refusal(b"a\nb\nc", rows=2).line == 3
    assert "1 MB" in refusal(gzip.compress(b"ab\n" * 10**6), unpacked_bytes=10**6).cause


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: There is no such file"):
        read_lines(tmp_path / "absent.txt")
    with pytest.raises(InputError, match="folder"):
        read_lines(tmp_path)
