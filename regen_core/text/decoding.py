"""Bytes to text, for the encodings that editors and spreadsheets write."""

import codecs
import re

from regen_core.errors import InputError

_SAVE_AS_UTF8 = "Save the file as UTF-8."
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
# Mac Roman keeps its accented letters where Windows-1252 has signs that never follow a small letter.
_MAC_LETTER = re.compile(rb"[a-z][\x83\x87-\x89\x8a\x8c\x8e\x9f]|[a-z]\xd5[a-z]")


class Decoder:
    """Decodes a file block by block.

    A file with no byte-order mark stays undecided for as long as it is ASCII. It is then UTF-8 if it
    can be, and Windows-1252 if it looks like Western European text. Anything else is refused, since
    a wrong guess would garble the text without a sign.
    """

    def __init__(self, name: str, start: bytes) -> None:
        self.name = name
        self.line = 1
        self.encoding = _declared_encoding(start)
        self._decoder = codecs.getincrementaldecoder(self.encoding or "utf-8")()

    def decode(self, block: bytes, *, final: bool = False) -> str:
        pending = self._decoder.getstate()[0]
        try:
            text = self._decoder.decode(block, final)
        except UnicodeDecodeError as error:
            if self.encoding:
                raise self._undecodable(error) from None
            text = self._switch_to_windows(pending + block, error)
        if self.encoding is None and not text.isascii():
            self.encoding = "utf-8"
        if "\0" in text:
            line = self.line + text.count("\n", 0, text.index("\0"))
            cause = "This is not a text file: it holds a NUL byte."
            raise InputError(cause, "Save it as plain text in UTF-8.", self.name, line)
        self.line += text.count("\n")
        return text

    def _switch_to_windows(self, block: bytes, error: UnicodeDecodeError) -> str:
        if b"\0" in block:
            return "\0"
        runs = _HIGH_BYTES.findall(block)
        high = sum(map(len, runs))
        as_utf8 = sum(map(len, _UTF8_CHARACTER.findall(block)))
        if as_utf8 > high / 2:
            self.encoding = "utf-8"
            raise self._undecodable(error)
        in_long_runs = sum(len(run) for run in runs if len(run) > 3)
        if in_long_runs > high / 3 or len(_MAC_LETTER.findall(block)) > len(runs) / 3:
            cause = (
                "The text is not in UTF-8, UTF-16 or Windows-1252, so its letters cannot be told for sure."
            )
            raise InputError(cause, _SAVE_AS_UTF8, self.name, self._line_of(error))
        self.encoding = "windows-1252"
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        return self._decode_windows(block)

    def _decode_windows(self, block: bytes) -> str:
        try:
            return self._decoder.decode(block)
        except UnicodeDecodeError as error:
            raise self._undecodable(error) from None

    def _line_of(self, error: UnicodeDecodeError) -> int:
        return self.line + error.object.count(b"\n", 0, error.start)

    def _undecodable(self, error: UnicodeDecodeError) -> InputError:
        encoding = str(self.encoding).removesuffix("-sig").upper()
        cause = (
            f"Byte 0x{error.object[error.start]:02X} is not valid {encoding}, unlike the rest: "
            "the file mixes encodings or was cut short."
        )
        return InputError(
            cause, "Retype that line and save the file as UTF-8.", self.name, self._line_of(error)
        )


def _declared_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # UTF-16 with no mark: spaces, digits and line ends put a zero in every other byte.
    even, odd = start[0:4096:2].count(0), start[1:4096:2].count(0)
    if max(even, odd) > min(len(start), 4096) / 20 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
